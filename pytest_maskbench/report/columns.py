"""A table's cells in words, the same for the terminal, the page, a notebook and a paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from pytest_maskbench.board.differences import Difference
from pytest_maskbench.board.table import Cell, Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report.notation import Notation

Key = TypeVar("Key")


@dataclass(frozen=True)
class Written:
    """A part that the cell lacks is empty."""

    value: str
    ends: list[str]
    rank: str
    best: bool
    gain: str
    gain_interval: str

    @property
    def interval(self) -> str:
        return " to ".join(self.ends)


def written_columns(table: Table) -> dict[str, dict[str, Written]]:
    """By metric, and then by system."""
    return {
        m.name: written_column(
            m, {row.system.name: row.cells[m.name] for row in table.rows if m.name in row.cells}
        )
        for m in table.metrics
    }


def written_column(metric: Metric, cells: Mapping[Key, Cell]) -> dict[Key, Written]:
    notation = Notation.of(metric, (cell.value for cell in cells.values()))
    return {
        key: Written(
            notation.value(cell.value),
            notation.ends(cell.low, cell.high),
            "-".join(map(str, dict.fromkeys(cell.rank or ()))),
            cell.best,
            *(written_change(notation, cell.gain) if cell.gain else ("", "")),
        )
        for key, cell in cells.items()
    }


def written_change(notation: Notation, change: Difference) -> tuple[str, str]:
    """Its value, and its interval if that has any width."""
    if change.low is None or change.high is None or not notation.ends(change.low, change.high):
        return notation.change(change.value), ""
    return notation.change(change.value), " to ".join(notation.telling([change.low, change.high]))


def arrow(metric: Metric) -> str:
    """Which way is better, for a metric that ranks systems."""
    return {1: "↑", -1: "↓"}[metric.sign] if metric.ranked else ""
