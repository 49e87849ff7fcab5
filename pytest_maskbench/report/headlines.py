"""The top of the page in words: who leads each task, and whether the lead is real."""

from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import Difference
from pytest_maskbench.board.leaders import Lead, lead_in
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.report.sentences import number
from pytest_maskbench.systems.system import UNPROCESSED

CLEAR = "Clear lead"


@dataclass(frozen=True)
class Headline:
    lead: Lead
    oracle: bool
    verdict: str
    explanation: str
    others: list[Lead]
    """The leaders on the other headline metrics."""

    @property
    def real(self) -> bool:
        return self.verdict == CLEAR


def opening_table(board: Board, task: Task) -> Table:
    """The mean over conditions; or, if no system has one, the first condition that one completed."""
    tables = (table for table in board.tables if table.task == task)
    return next((table for table in tables if _entrants(table)), board.table(task))


def _entrants(table: Table) -> list[bool]:
    """For each system with scores, other than the unprocessed mixture: whether it is an oracle."""
    return [row.system.oracle for row in table.rows if row.cells and row.system.name != UNPROCESSED]


def headline_of(board: Board, table: Table) -> Headline | None:
    entrants = _entrants(table)
    oracle = all(entrants)
    lead = lead_in(board, table, table.lead, oracle=oracle) if entrants and table.lead else None
    if lead is None:
        return None
    others = (
        lead_in(board, table, m, oracle=oracle) for m in table.metrics if m.headline and m != lead.metric
    )
    contested = [other for other in others if other and other.runner_up]
    return Headline(lead, oracle, *_verdict(lead), contested)


def leaders_text(lead: Lead) -> str:
    if len(lead.level) > 1:
        return f"{lead.system} and {len(lead.level)} others"
    return " and ".join([lead.system, *lead.level])


def _verdict(lead: Lead) -> tuple[str, str]:
    if lead.margin is None:
        return "Only entry", "There is no other system to compare it with."
    ahead = _ahead(lead, lead.margin)
    if lead.cell.rank is None:
        return "Untested", f"It is {ahead}. Without intervals, that may be noise."
    if UNPROCESSED in (lead.system, *lead.level):
        return (
            "No clear gain",
            f"On {lead.metric.label}, no system beats the unprocessed mixture beyond noise.",
        )
    if lead.clear:
        return CLEAR, f"It beats every other ranked row beyond noise, and is {ahead}."
    return "Too close to call", (
        f"{lead.system} is {ahead}. Allowing for noise and for every comparison made, "
        f"it could rank anywhere from 1 to {lead.cell.rank[1]}."
    )


def _ahead(lead: Lead, margin: Difference) -> str:
    if margin.value == 0:
        return f"level with {lead.runner_up}"
    ends = sorted(lead.metric.sign * end for end in (margin.low, margin.high) if end is not None)
    sizes = [abs(margin.value), *ends]
    texts = [number(lead.metric, size) for size in sizes]
    size, *interval = texts if all(map(float, texts)) else (f"{size:.2g}" for size in sizes)
    return f"ahead of {lead.runner_up} by {size}" + (
        f" (95% interval {' to '.join(interval)})" if ends else ""
    )
