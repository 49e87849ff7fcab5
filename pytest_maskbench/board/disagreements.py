"""Pairs of systems that one metric orders one way and another the other, both beyond noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pytest_maskbench.board.differences import ALPHA, Difference, Pairs, holm
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.stats.estimate import Estimate


@dataclass(frozen=True)
class Disagreement:
    preferred_by_a: str
    preferred_by_b: str
    a: Difference
    """Both differences are `preferred_by_a` minus `preferred_by_b`."""
    b: Difference
    p: float
    """The larger of the two p-values, after Holm's correction over the table."""

    @property
    def preferences(self) -> dict[str, str]:
        """The system that each of the two metrics prefers."""
        return {self.a.metric.name: self.preferred_by_a, self.b.metric.name: self.preferred_by_b}


@dataclass(frozen=True)
class Disagreements:
    flags: list[Disagreement]
    tested: list[tuple[str, str]]
    """The pairs of systems that could have been flagged: both have two of the metrics, with intervals."""


def find_disagreements(
    estimates: Mapping[str, Mapping[str, Estimate | None]], metrics: Sequence[Metric], oracles: set[str]
) -> Disagreements:
    """One table's flags. `estimates` is by system, then by metric; oracles meet only each other."""
    systems = sorted(estimates)
    first, second = np.triu_indices(len(systems), 1)
    is_oracle = np.isin(systems, list(oracles))
    peers = is_oracle[first] == is_oracle[second]
    first, second = first[peers], second[peers]

    pairs = {m.name: Pairs(m, [estimates[system].get(m.name) for system in systems]) for m in metrics}
    p = {name: pairs[name].p[first, second] for name in pairs}
    better = {m.name: m.sign * np.sign(pairs[m.name].difference[first, second]) for m in metrics}

    compared = list(combinations(pairs, 2))
    joint = np.full((len(compared), len(first)), np.nan)
    for row, (a, b) in enumerate(compared):
        joint[row] = np.maximum(np.maximum(p[a], p[b]), better[a] * better[b] >= 0)
    adjusted = holm(joint)

    found = []
    for row, column in np.argwhere(adjusted <= ALPHA):
        a, b = compared[row]
        one, other = first[column], second[column]
        if better[a][column] < 0:
            one, other = other, one
        on_a, on_b = pairs[a].between(one, other), pairs[b].between(one, other)
        assert on_a is not None
        assert on_b is not None
        found.append(Disagreement(systems[one], systems[other], on_a, on_b, float(adjusted[row, column])))
    tested = ~np.isnan(joint).all(axis=0)
    return Disagreements(
        found, [(systems[i], systems[j]) for i, j in zip(first[tested], second[tested], strict=True)]
    )
