"""The headline metrics by group, and pairs of systems whose order reverses between two groups."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pytest_maskbench.board.differences import ALPHA, Difference, Pairs, holm
from pytest_maskbench.board.membership import Group
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Cell, Table, interval
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.stats.estimate import Estimate

Estimates = Mapping[str, Mapping[str, Estimate]]
"""By system, and then by metric."""


@dataclass(frozen=True)
class GroupCells:
    name: str
    speakers: int
    note: str
    """Why cells lack an interval, if any does."""
    cells: dict[str, dict[str, Cell]]
    """By system, in the order of the main table, and then by metric. An undefined value has no cell."""


@dataclass(frozen=True)
class Reversal:
    """One metric prefers one system in group a and the other in group b, both beyond noise."""

    attribute: str
    group_a: str
    group_b: str
    preferred_in_a: str
    preferred_in_b: str
    a: Difference
    """Both differences are `preferred_in_a` minus `preferred_in_b`."""
    b: Difference
    p: float
    """The larger of the two p-values, after Holm's correction over one task and condition."""


@dataclass(frozen=True)
class GroupTable:
    """One attribute, for one task in one condition."""

    task: Task
    condition: str
    attribute: str
    metrics: list[Metric]
    groups: list[GroupCells]
    reversals: list[Reversal]
    """The surest first."""


def group_tables(scoring: Scoring, table: Table) -> Iterator[GroupTable]:
    systems = [row.system.name for row in table.rows if row.cells]
    metrics = [metric for metric in table.metrics if metric.headline]
    found: dict[str, dict[str, Estimates]] = defaultdict(dict)
    cells = defaultdict(list)
    for group in scoring.groups(table.task):
        estimates = {system: scoring.in_group(group, system, table.condition) for system in systems}
        if any(estimates.values()):
            found[group.attribute][group.name] = estimates
            cells[group.attribute].append(_cells(group, estimates, metrics))
    reversals = find_reversals(found, metrics, {row.system.name for row in table.rows if row.system.oracle})
    for attribute, groups in cells.items():
        had = {name for group in groups for own in group.cells.values() for name in own}
        own = [reversal for reversal in reversals if reversal.attribute == attribute]
        yield GroupTable(
            table.task, table.condition, attribute, [m for m in metrics if m.name in had], groups, own
        )


def _cells(group: Group, estimates: Estimates, metrics: Sequence[Metric]) -> GroupCells:
    cells = {
        system: {m.name: Cell(e.value, *interval(m, e), e.n) for m in metrics if (e := own.get(m.name))}
        for system, own in estimates.items()
    }
    note = ""
    if group.units < ENOUGH_SPEAKERS:
        note = f"too few {group.unit}s for an interval: {group.units}, and it needs {ENOUGH_SPEAKERS}"
    elif any(cell.low is None for own in cells.values() for cell in own.values()):
        note = "too few speakers with target trials for an interval on those trials"
    return GroupCells(group.name, group.speakers, note, cells)


def find_reversals(
    estimates: Mapping[str, Mapping[str, Estimates]], metrics: Sequence[Metric], oracles: set[str]
) -> list[Reversal]:
    """One table's flags. `estimates` is by attribute and then by group; oracles meet only each other."""
    systems = sorted(
        {system for groups in estimates.values() for group in groups.values() for system in group}
    )
    first, second = np.triu_indices(len(systems), 1)
    is_oracle = np.isin(systems, list(oracles))
    peers = is_oracle[first] == is_oracle[second]
    first, second = first[peers], second[peers]

    tests, candidates = 0, []
    for attribute, groups in estimates.items():
        for metric in (metric for metric in metrics if metric.sign):
            pairs = {
                g: Pairs(metric, [own[s].get(metric.name) for s in systems]) for g, own in groups.items()
            }
            p = {g: own for g in pairs if not np.isnan(own := pairs[g].p[first, second]).all()}
            better = {g: metric.sign * np.sign(pairs[g].difference[first, second]) for g in p}
            for a, b in combinations(p, 2):
                joint = np.maximum(np.maximum(p[a], p[b]), better[a] * better[b] >= 0)
                tests += int(np.count_nonzero(~np.isnan(joint)))
                # The others count as tests, but no correction could let them pass.
                for at in np.flatnonzero(joint <= ALPHA):
                    order = (first[at], second[at]) if better[a][at] > 0 else (second[at], first[at])
                    candidates.append((joint[at], attribute, a, b, pairs, *order))

    adjusted, found = holm(np.array([candidate[0] for candidate in candidates]), tests), []
    for index in np.flatnonzero(adjusted <= ALPHA):
        _, attribute, a, b, pairs, one, other = candidates[index]
        in_a, in_b = pairs[a].between(one, other), pairs[b].between(one, other)
        assert in_a is not None
        assert in_b is not None
        found.append(
            Reversal(attribute, a, b, systems[one], systems[other], in_a, in_b, float(adjusted[index]))
        )
    return sorted(found, key=lambda reversal: reversal.p)
