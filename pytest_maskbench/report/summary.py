"""The short form of a board: the mean over conditions, and then the disagreements in words."""

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.table import Cell, Row, Table
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.report.sentences import (
    NO_DISAGREEMENT,
    TASK_TITLES,
    finding_sentence,
    front_end_sentence,
    listeners_sentence,
    number,
    rank_text,
    reversal_sentence,
)
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.suites.design import ALL

MOST_FINDINGS = 6
MOST_TABLES = 3


def show_board(screen: Screen, board: Board) -> None:
    for task in board.tasks:
        for table in _worth_showing(board, task):
            _show_table(screen, table, len(board.results.suite.condition_names(task)))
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
    """Once for each pair and attribute: overall if it is flagged there."""
    sentences: dict[object, str] = {}
    for table in (t for t in board.groups if not board.scoring.is_redundant(t.task, t.condition)):
        for flag in table.reversals:
            key = flag.attribute, frozenset((flag.preferred_in_a, flag.preferred_in_b))
            sentences.setdefault(key, reversal_sentence(table.condition, flag))
    if sentences:
        screen.line("\nWhere the order reverses between groups", "bold")
    for sentence in list(sentences.values())[:MOST_FINDINGS]:
        screen.line(f"- {sentence}")
    if len(sentences) > MOST_FINDINGS:
        screen.line(f"- And {len(sentences) - MOST_FINDINGS} more.")


def _is_ranked(row: Row) -> bool:
    return any(cell.rank for cell in row.cells.values())


def _worth_showing(board: Board, task: Task) -> list[Table]:
    """The mean; or, if no system has one, the conditions that some system completed."""
    tables = [
        table
        for table in board.tables
        if table.task == task and not board.scoring.is_redundant(task, table.condition)
        if any(row.cells and row.system.kind != "unprocessed" for row in table.rows)
    ]
    return [board.table(task)] if not tables or tables[0].condition == ALL else tables[:MOST_TABLES]


def _show_table(screen: Screen, table: Table, conditions: int) -> None:
    averaged = table.condition == ALL and conditions > 1
    screen.line(
        f"{TASK_TITLES[table.task]}, "
        + (f"mean of {conditions} conditions" if averaged else table.condition),
        "bold",
    )
    metrics = [m for m in table.metrics if m.headline or m.name in ("gamma", "wrong_phrase_accepted")]
    lead = table.lead.name if table.lead else ""
    has_gains = any(row.cells[lead].gain for row in table.rows if lead in row.cells)

    def line(row: Row) -> list[str]:
        cell = row.cells.get(lead)
        gain = number(cell.gain.metric, cell.gain.value, signed=True) if cell and cell.gain else ""
        values = (_value(metric, row.cells.get(metric.name)) for metric in metrics)
        name = row.system.name + ("\noracle" if row.system.oracle else "")
        return [name, *values, (rank_text(cell) or "-") + (f"\n{gain}" if gain else "")]

    if any(row.cells for row in table.rows):
        labels = (metric.label for metric in metrics)
        screen.table(["system", *labels, "rank\ngain" if has_gains else "rank"], map(line, table.rows))
    if table.lead and any(map(_is_ranked, table.rows)):
        oracles = "; oracles are ranked apart" if any(row.system.oracle for row in table.rows) else ""
        what = "Rank and gain are" if has_gains else "Rank is"
        screen.line(f"Under each value is its 95% interval. {what} by {table.lead.label}{oracles}.", "dim")
    for row in table.rows:
        if row.reason:
            screen.line(f"{row.system.name} is unranked ({row.status}): {row.reason}", "red")
        for note in row.notes:
            screen.line(f"{row.system.name}: {note}", "yellow")
    screen.line()


def _value(metric: Metric, cell: Cell | None) -> str:
    if cell is None:
        return "-"
    if cell.low is None or cell.high is None:
        return number(metric, cell.value)
    low, high = (number(metric, end) for end in (cell.low, cell.high))
    if metric.highest == 1:
        low, high = (end.replace("0.", ".", 1) for end in (low, high))
    return f"{number(metric, cell.value)}\n{low},{high}"
