"""The short form of a board: the mean over conditions, and then the disagreements in words."""

from collections.abc import Iterator

from rich.cells import cell_len

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report.columns import Written, written_columns
from pytest_maskbench.report.sentences import (
    FLOORS,
    NO_DISAGREEMENT,
    TASK_TITLES,
    finding_sentence,
    front_end_sentence,
    listeners_sentence,
    reversal_sentence,
    table_title,
)
from pytest_maskbench.report.terminal import Screen

MOST_FINDINGS = 6
MOST_TABLES = 3
WIDTH = 80

# From the heading down.
Column = list[str]


def show_board(screen: Screen, board: Board) -> None:
    for task in board.tasks:
        for table in board.opening_tables(task)[:MOST_TABLES]:
            screen.line(f"{TASK_TITLES[task]}, {table_title(board, table)}", "bold")
            _show_values(screen, table)
            _show_remarks(screen, table)
    for note in board.notes:
        screen.line(note, "yellow")
    if board.findings:
        screen.line("\nWhere the metrics disagree", "bold")
    elif board.tested_for_disagreement:
        screen.line(NO_DISAGREEMENT)
    for finding in board.findings[:MOST_FINDINGS]:
        screen.line(f"- {finding_sentence(finding)} {listeners_sentence(finding)}")
    if len(board.findings) > MOST_FINDINGS:
        screen.line(f"- The page has {len(board.findings) - MOST_FINDINGS} more pairs.")
    if board.harmful_front_ends:
        screen.line("\nFront ends that harm a speaker model", "bold")
    for flag in board.harmful_front_ends:
        screen.line(f"- {front_end_sentence(flag)}")
    _show_reversals(screen, board)


def _show_reversals(screen: Screen, board: Board) -> None:
    if board.reversals:
        screen.line("\nWhere the order reverses between groups", "bold")
    for table, flag in board.reversals[:MOST_FINDINGS]:
        screen.line(f"- {reversal_sentence(table.condition, flag)}")
    if len(board.reversals) > MOST_FINDINGS:
        screen.line(f"- The page has {len(board.reversals) - MOST_FINDINGS} more.")


def _show_values(screen: Screen, table: Table) -> None:
    written, lead = written_columns(table), table.lead
    names = ["system", *(row.system.name + "\noracle" * row.system.oracle for row in table.rows)]
    columns = [_values(table, metric, written[metric.name]) for metric in table.default_columns]
    leading = [written[lead.name].get(row.system.name) for row in table.rows] if lead else []
    ranked, gains = (any(cell and getattr(cell, part) for cell in leading) for part in ("rank", "gain"))
    if ranked or gains:
        ranks = [_stacked(cell.rank or "-", cell.gain) if cell else "-" for cell in leading]
        columns.insert(1, [_stacked("rank", "gain" * gains), *ranks])
    for index, block in enumerate(_blocks(columns, WIDTH - _width(names))):
        if index:
            screen.line()
        header, *rows = zip(names, *block, strict=True)
        screen.table(header, rows)
    if lead and ranked:
        what = "Rank and gain are" if gains else "Rank is"
        oracles = "; oracles are ranked apart" if any(row.system.oracle for row in table.rows) else ""
        screen.line(f"Under a value is its 95% interval. {what} by {lead.label}{oracles}.", "dim")
    if gains and table.task == "speaker":
        screen.line(f"A chain's gain is its change from {FLOORS[table.task]}.", "dim")


def _values(table: Table, metric: Metric, cells: dict[str, Written]) -> Column:
    """To save width, only the metrics that decide something have their intervals."""

    def text(cell: Written) -> str:
        ends = (end.replace("0.", ".", 1) if end.lstrip("-").startswith("0.") else end for end in cell.ends)
        return _stacked(cell.value, ",".join(ends) * (metric.headline or metric is table.lead))

    names = (row.system.name for row in table.rows)
    return [metric.label, *(text(cells[name]) if name in cells else "-" for name in names)]


def _stacked(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _width(column: Column) -> int:
    return max(cell_len(line) for cell in column for line in cell.split("\n"))


def _blocks(columns: list[Column], room: int) -> Iterator[list[Column]]:
    """What does not fit beside the names goes on in a table below."""
    block: list[Column] = []
    for column in columns:
        if block and sum(1 + _width(each) for each in (*block, column)) > room:
            yield block
            block = []
        block.append(column)
    if block:
        yield block


def _show_remarks(screen: Screen, table: Table) -> None:
    for row in table.rows:
        if row.reason:
            screen.line(f"{row.system.name} is unranked ({row.status}): {row.reason}", "red")
        for note in row.notes:
            screen.line(f"{row.system.name}: {note}", "yellow")
    screen.line()
