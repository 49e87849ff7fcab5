"""Front ends that look good in the mask table and harm the speaker model behind them, both beyond noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pytest_maskbench.board.differences import ALPHA, Difference, holm
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Table
from pytest_maskbench.results.model import SystemInfo
from pytest_maskbench.suites.design import ALL


@dataclass(frozen=True)
class Gain:
    """A row's paired change on its table's leading metric."""

    condition: str
    difference: Difference
    p: float
    better: bool


@dataclass(frozen=True)
class HarmfulFrontEnd:
    chain: SystemInfo
    """Its `front_end` and `speaker_model` name the other two rows."""
    helps: Gain
    """The front end minus the unprocessed mixture, in the mask table."""
    harms: Gain
    """The chain minus its model alone: in the mean if that is flagged, else where it is surest."""
    p: float
    """The larger of the two p-values, after Holm's correction over all chains and conditions."""
    conditions: list[str]
    """Every speaker condition in which it is flagged."""


def harmful_front_ends(tables: Sequence[Table], scoring: Scoring) -> list[HarmfulFrontEnd]:
    """Each speaker condition is set against the mask table's mean, and against its namesake there."""
    tables = [table for table in tables if not scoring.is_redundant(table.task, table.condition)]
    masks, speakers = ([table for table in tables if table.task == task] for task in ("mask", "speaker"))
    chains = [system for system in scoring.results.systems if system.front_end]
    tests = [
        (chain, front, behind)
        for chain in chains
        for front, behind in product(_gains(masks, chain.front_end), _gains(speakers, chain.name))
        if front.condition in (masks[0].condition, behind.condition)
    ]
    joint = [
        max(front.p, behind.p) if front.better and not behind.better else 1 for _, front, behind in tests
    ]
    flags = [(*test, p) for test, p in zip(tests, holm(np.array(joint, float)), strict=True) if p <= ALPHA]
    found = []
    for chain in chains:
        if own := [flag for flag in flags if flag[0] is chain]:
            _, helps, harms, p = min(own, key=lambda flag: (flag[2].condition != ALL, flag[3]))
            flagged = {behind.condition for _, _, behind, _ in own}
            conditions = [table.condition for table in speakers if table.condition in flagged]
            found.append(HarmfulFrontEnd(chain, helps, harms, float(p), conditions))
    return sorted(found, key=lambda flag: (flag.chain.oracle, flag.p, flag.chain.name))


def _gains(tables: Sequence[Table], system: str | None) -> Iterator[Gain]:
    for table in tables:
        cells = next((row.cells for row in table.rows if row.system.name == system), {})
        cell = cells.get(table.lead.name) if table.lead else None
        if cell and (gain := cell.gain) and gain.p is not None:
            yield Gain(table.condition, gain, gain.p, gain.metric.sign * gain.value > 0)
