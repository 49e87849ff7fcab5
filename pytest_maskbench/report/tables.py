"""The rows of results.csv, groups.csv and disagreements.csv."""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.escaping import Number, csv_table

DECIMALS = 6
RESULTS_COLUMNS = ("system", "task", "condition", "metric", "value", "ci_low", "ci_high", "n")
GROUP_COLUMNS = (*RESULTS_COLUMNS[:3], "attribute", "group", *RESULTS_COLUMNS[3:])
DISAGREEMENT_COLUMNS = ("task", "condition", "metric_a", "metric_b", "preferred_by_a", "preferred_by_b", "p")


Rows = Iterator[tuple[Any, ...]]


def result_rows(board: Board) -> Rows:
    """With None for an undefined value."""
    for task in board.tasks:
        tables = [table for table in board.tables if table.task == task]
        measured = {metric.name for table in tables for metric in table.metrics}
        # Many speaker measures exist only for some suites, so they are listed only where they do.
        names = [
            name
            for name, metric in board.results.metrics.items()
            if task in metric.tasks and metric.in_csv
            if task == "mask" or name in measured or metric.headline
        ]
        rows = [(row.system.name, table.condition, row.cells) for table in tables for row in table.rows]
        for system, condition, cells in sorted(rows, key=lambda row: row[0]):
            for name in names:
                cell = cells.get(name)
                numbers = (cell.value, cell.low, cell.high, cell.n) if cell else (None, None, None, 0)
                yield system, task, condition, name, *numbers


def group_rows(board: Board) -> Rows:
    """Only the values that are defined."""
    rows = (
        (system, table.task, table.condition, table.attribute, group.name, name, c.value, c.low, c.high, c.n)
        for table in board.groups
        for group in table.groups
        for system, cells in group.cells.items()
        for name, c in cells.items()
    )
    return iter(sorted(rows, key=lambda row: (row[1], row[0])))


def disagreement_rows(board: Board) -> Rows:
    for table in board.tables:
        for flag in table.disagreements:
            metrics, systems = (
                (flag.a.metric.name, flag.b.metric.name),
                (flag.preferred_by_a, flag.preferred_by_b),
            )
            yield table.task, table.condition, *metrics, *systems, flag.p


def results_csv(board: Board) -> str:
    return _csv(RESULTS_COLUMNS, result_rows(board), f"z.{DECIMALS}f")


def groups_csv(board: Board) -> str:
    return _csv(GROUP_COLUMNS, group_rows(board), f"z.{DECIMALS}f")


def disagreements_csv(board: Board) -> str:
    return _csv(DISAGREEMENT_COLUMNS, disagreement_rows(board), ".3g")


def _csv(columns: Sequence[str], rows: Rows, decimals: str) -> str:
    def text(cell: object) -> str:
        return (
            Number(format(cell, decimals)) if isinstance(cell, float) else "" if cell is None else str(cell)
        )

    return csv_table(columns, (list(map(text, row)) for row in rows))
