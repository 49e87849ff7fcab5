"""Scores from a listening test."""

from pathlib import Path

from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import read_table

_COLUMNS = {"system": (), "condition": (), "score": ()}


def read_listening_scores(path: Path) -> list[tuple[str, str, float]]:
    """(system, condition, score) for each row. A pair has several rows if, say, each listener has one."""
    table = read_table(path, _COLUMNS)
    systems, conditions, scores = TextColumn(), TextColumn(), table.numbers()
    table.read({"system": systems, "condition": conditions, "score": scores})
    return [(systems[row], conditions[row], score) for row, score in enumerate(scores.values.tolist())]
