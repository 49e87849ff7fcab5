"""Disagreements grouped by pair of systems, with what was measured to differ between the two."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from pytest_maskbench.board.differences import ALPHA, Difference, difference
from pytest_maskbench.board.disagreements import Disagreement
from pytest_maskbench.board.precedents import NoStudy, Precedent, precedent
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.suites.design import ALL


@dataclass(frozen=True)
class Contrast:
    """One descriptive metric for both systems: `preferred_by_a` first."""

    metric: Metric
    first: float
    second: float
    difference: Difference


@dataclass(frozen=True)
class Listeners:
    """Which side a predictor of listeners takes."""

    condition: str
    contrast: Contrast
    prefers: str | None
    """None if the difference is within sampling noise, or within the predictor's own error."""


@dataclass(frozen=True)
class Finding:
    task: Task
    flags: list[tuple[str, Disagreement]]
    """Each with its condition. The first is the one to quote: the mean if flagged, else the surest."""
    _scoring: Scoring

    @property
    def condition(self) -> str:
        return self.flags[0][0]

    @property
    def lead(self) -> Disagreement:
        return self.flags[0][1]

    @property
    def conditions(self) -> list[str]:
        flagged = {condition for condition, _ in self.flags}
        return [condition for condition in self._scoring.conditions(self.task) if condition in flagged]

    def quoting(self, condition: str) -> "Finding":
        """The same pair, with the surest flag of one of its `conditions` first."""
        return replace(self, flags=sorted(self.flags, key=lambda found: found[0] != condition))

    @property
    def repeated_in(self) -> list[str]:
        """The other conditions in which the same two metrics prefer the same two systems."""
        same = {condition for condition, flag in self.flags if flag.preferences == self.lead.preferences}
        return [name for name in self.conditions if name in same and name != self.condition]

    def reversed_in(self, metric: Metric) -> list[str]:
        """The conditions in which one of the quoted metrics is flagged for preferring the other system."""
        preferred = self.lead.preferences[metric.name]
        other = {
            name for name, flag in self.flags if flag.preferences.get(metric.name) not in (None, preferred)
        }
        return [name for name in self.conditions if name in other]

    @cached_property
    def seen_in(self) -> list[str]:
        """Single conditions that could illustrate the quoted flag, the best first.

        For the mean, those flagged alike lead, and then those in which its weaker half is strongest.
        """
        if self.condition != ALL:
            return [name for name in (self.condition, *self.repeated_in) if name != ALL]

        def share(condition: str, overall: Difference) -> float:
            contrast = self._contrast(overall.metric.name, condition)
            return contrast.difference.value / overall.value if contrast else -math.inf

        alike = self.repeated_in
        return sorted(
            self._scoring.results.suite.condition_names(self.task),
            key=lambda name: (name not in alike, -min(share(name, self.lead.a), share(name, self.lead.b))),
        )

    @property
    def oracle(self) -> bool:
        return self._scoring.systems[self.lead.preferred_by_a].oracle

    def precedent(self, condition: str, flag: Disagreement) -> Precedent | NoStudy:
        return precedent(self._scoring, condition, flag)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """What may lie behind the disagreement, in the quoted condition."""
        return [
            contrast
            for m in self._scoring.results.metrics.values()
            if m.explains
            if (contrast := self._contrast(m.name, self.condition))
        ]

    @cached_property
    def listeners(self) -> Listeners | None:
        """In a flagged condition that listeners were tested on, if there is one."""
        systems = self.lead.preferred_by_a, self.lead.preferred_by_b
        predictors = [
            m.name for m in self._scoring.results.metrics.values() if m.predicts_listeners and m.ranked
        ]
        for name, condition in product(predictors, self.conditions):
            if contrast := self._contrast(name, condition):
                clear = contrast.difference.p is not None and contrast.difference.p <= ALPHA
                return Listeners(
                    condition, contrast, systems[contrast.difference.value < 0] if clear else None
                )
        return None

    def _contrast(self, name: str, condition: str) -> Contrast | None:
        first = self._scoring.of(self.lead.preferred_by_a, condition).get(name)
        second = self._scoring.of(self.lead.preferred_by_b, condition).get(name)
        if first is None or second is None:
            return None
        metric = self._scoring.results.metrics[name]
        return Contrast(metric, first.value, second.value, difference(metric, first, second))


def findings_in(tables: Sequence[Table], scoring: Scoring) -> list[Finding]:
    """Real systems before oracles; then those flagged in most conditions."""
    grouped = defaultdict(list)
    for table in tables:
        for flag in table.disagreements:
            grouped[table.task, frozenset((flag.preferred_by_a, flag.preferred_by_b))].append(
                (table.condition, flag)
            )
    findings = [
        Finding(task, sorted(flags, key=lambda found: (found[0] != ALL, found[1].p)), scoring)
        for (task, _), flags in grouped.items()
    ]
    return sorted(findings, key=lambda finding: (finding.oracle, -len(finding.conditions), finding.lead.p))
