"""The top of the page in words: who leads each task, and whether the lead is real."""

from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.leaders import Lead, leads_in
from pytest_maskbench.board.table import Table
from pytest_maskbench.report.sentences import margin_text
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

    @property
    def leaders(self) -> str:
        lead = self.lead
        if len(lead.rivals) > 1:
            return f"{lead.system} and {len(lead.rivals)} others"
        return " and ".join([lead.system, *lead.rivals])


def headline_of(board: Board, table: Table) -> Headline | None:
    if not (leads := leads_in(board, table)):
        return None
    oracle = board.scoring.systems[leads[0].system].oracle
    return Headline(leads[0], oracle, *_verdict(leads[0]), leads[1:])


def _verdict(lead: Lead) -> tuple[str, str]:
    if lead.margin is None:
        return "Only entry", "There is no other system to compare it with."
    ahead = f"ahead of {lead.challenger} {margin_text(lead.margin)}"
    if lead.margin.value == 0:
        ahead = f"level with {lead.challenger}"
    if lead.cell.rank is None:
        return "Untested", f"It is {ahead}. Without intervals, that may be noise."
    if UNPROCESSED in (lead.system, *lead.unbeaten):
        return (
            "No clear gain",
            f"On {lead.metric.label}, no system beats the unprocessed mixture beyond noise.",
        )
    if not lead.rivals:
        return CLEAR, f"It beats every other ranked row beyond noise, and is {ahead}."
    return "Too close to call", (
        f"{lead.system} is {ahead}. Allowing for every comparison made, that may be noise: "
        f"it could rank anywhere from 1 to {lead.cell.rank[1]}."
    )
