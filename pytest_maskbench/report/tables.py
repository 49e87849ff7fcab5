"""results.csv and disagreements.csv, and results.csv's table as a DataFrame."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_maskbench.board.board import Board
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.report.escaping import Number, csv_table
from pytest_maskbench.results.file import read_results

if TYPE_CHECKING:
    import pandas as pd

RESULTS_COLUMNS = ("system", "task", "condition", "metric", "value", "ci_low", "ci_high", "n")
DISAGREEMENT_COLUMNS = ("task", "condition", "metric_a", "metric_b", "preferred_by_a", "preferred_by_b", "p")


def _decimal(value: float | None) -> Number:
    return Number("" if value is None else f"{value:z.6f}")


def results_csv(board: Board) -> str:
    return csv_table(RESULTS_COLUMNS, (row for task in board.tasks for row in _rows(board, task)))


def _rows(board: Board, task: Task) -> Iterator[list[str]]:
    tables = [table for table in board.tables if table.task == task]
    measured = {metric.name for table in tables for metric in table.metrics}
    # Many speaker measures exist only for some suites, so they are listed only where they do.
    metrics = [
        name
        for name in board.results.metrics_of(task)
        if board.results.metrics[name].reproducible
        if task == "mask" or name in measured or board.results.metrics[name].headline
    ]
    rows = [(row.system.name, table.condition, row.cells) for table in tables for row in table.rows]
    for system, condition, cells in sorted(rows, key=lambda row: row[0]):
        for metric in metrics:
            cell = cells.get(metric)
            numbers = (
                [*map(_decimal, (cell.value, cell.low, cell.high)), str(cell.n)]
                if cell
                else ["", "", "", "0"]
            )
            yield [system, task, condition, metric, *numbers]


def disagreements_csv(board: Board) -> str:
    rows = (
        [
            t.task,
            t.condition,
            f.a.metric.name,
            f.b.metric.name,
            f.preferred_by_a,
            f.preferred_by_b,
            f"{f.p:.3g}",
        ]
        for t in board.tables
        for f in t.disagreements
    )
    return csv_table(DISAGREEMENT_COLUMNS, rows)


def load_results(path: str | os.PathLike[str]) -> "pd.DataFrame":
    """results.csv's table, from a results.json or the folder that holds it. Undefined values are NaN."""
    import pandas as pd

    location = Path(path)
    if location.suffix.lower() == ".csv":
        location = location.with_suffix(".json")
    text = results_csv(Board(read_results(location)))
    types = dict(zip(RESULTS_COLUMNS, [str] * 4 + [float] * 3 + [int], strict=True))
    table = pd.read_csv(io.StringIO(text), dtype=types, keep_default_na=False, na_values=[""])
    for column in ("system", "condition"):
        table[column] = table[column].str.removeprefix("'")
    return table
