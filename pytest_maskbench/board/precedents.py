"""Which listening study, if any, speaks to a flag. It must have heard the kind of system that was flagged."""

from dataclasses import dataclass
from enum import Enum, auto

from pytest_maskbench.board.disagreements import Disagreement
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Row, Table
from pytest_maskbench.metrics.listeners.studies import (
    CHECKS_GAINS,
    CLAIMS_GAINS,
    Outcome,
    Processing,
    Tally,
    largest_tally,
    studies_of,
)
from pytest_maskbench.suites.conditions.naming import PAIRED
from pytest_maskbench.suites.design import ALL


@dataclass(frozen=True)
class Precedent:
    outcome: Outcome
    tally: Tally


class NoStudy(Enum):
    """Why none applies."""

    SPEAKER_MODELS = auto()
    UNRECORDED = auto()
    MIXED_KINDS = auto()
    OTHER_MASKS = auto()
    ORACLES = auto()
    NOT_NOISE = auto()
    FITTED = auto()
    TOO_FEW_PAIRS = auto()


def precedent(scoring: Scoring, condition: str, flag: Disagreement) -> Precedent | NoStudy:
    preferring = {flag.preferred_by_a: flag.a.metric, flag.preferred_by_b: flag.b.metric}
    systems = [scoring.systems[name] for name in preferring]
    if systems[0].task == "speaker":
        return NoStudy.SPEAKER_MODELS
    kinds = {_processing(scoring, s.name, condition) for s in systems if s.kind != "unprocessed"}
    kind = next(iter(kinds))
    if kind is None or None in kinds:
        return NoStudy.UNRECORDED
    if len(kinds) > 1:
        return NoStudy.MIXED_KINDS
    studies = studies_of(kind, oracles=systems[0].oracle)
    if not studies:
        return NoStudy.OTHER_MASKS if kind == "other mask" else NoStudy.ORACLES
    conditions = [c for c in scoring.results.suite.conditions["mask"] if condition in (ALL, c.name)]
    if not all(c.noise or c.name == PAIRED for c in conditions):
        return NoStudy.NOT_NOISE
    doubter = next((preferring[s.name] for s in systems if s.kind == "unprocessed"), None)
    if found := largest_tally(studies, preferring.values(), doubter):
        return Precedent(*found)
    fitted = all(any(m.name in each.study.fitted for m in preferring.values()) for each in studies)
    return NoStudy.FITTED if fitted else NoStudy.TOO_FEW_PAIRS


def _processing(scoring: Scoring, system: str, condition: str) -> Processing | None:
    kinds = {record.processing for record in scoring.records(system, condition)}
    if kinds == {"binary mask", "other mask"}:
        return "other mask"
    return kinds.pop() if len(kinds) == 1 else None


def unchecked_gains(scoring: Scoring, table: Table) -> list[Row]:
    """The enhancers that beat the mixture beyond noise on the one metric, and lack the other."""
    return [
        row
        for row in table.rows
        if (cell := row.cells.get(CLAIMS_GAINS)) and cell.gain and (cell.gain.low or 0) > 0
        if CHECKS_GAINS not in row.cells and not row.system.oracle
        if _processing(scoring, row.system.name, table.condition) == "enhancer"
    ]
