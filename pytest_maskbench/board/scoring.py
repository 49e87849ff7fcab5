"""From records to an estimate of every metric, for each system in each condition."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from pytest_maskbench.board.membership import Group, groups_in
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.metrics.registry import MEASURES
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_MEASURES
from pytest_maskbench.metrics.speaker.details import looks_inverted
from pytest_maskbench.metrics.speaker.measure import estimates_of
from pytest_maskbench.metrics.speaker.trial_analysis import Scored, TrialAnalysis
from pytest_maskbench.results.model import Record, Results
from pytest_maskbench.stats.estimate import Estimate, from_utterances, mean_of
from pytest_maskbench.stats.pooling import fitted, ratios
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.design import ALL


class Scoring:
    """Computed when first asked for, and kept."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.systems = {system.name: system for system in results.systems}
        self.of = cache(self._of)
        self.trials = cache(self._trials)
        self.groups = cache(self._groups)
        self.in_group = cache(self._in_group)
        self._inverted: set[tuple[str, str]] = set()

    def conditions(self, task: Task) -> list[str]:
        """With the mean over conditions first."""
        names = self.results.suite.condition_names(task)
        return list(dict.fromkeys([ALL, *names])) if names else []

    def is_redundant(self, task: Task, condition: str) -> bool:
        """The mean over a single condition only repeats it."""
        return condition == ALL and len(self.conditions(task)) == 2

    def records(self, system: str, condition: str, metric: Metric | None = None) -> list[Record]:
        """With a metric, those that its mean is over."""
        if condition == ALL:
            names = self.results.suite.condition_names(self.systems[system].task, metric)
            return [self.results.record(system, name) for name in names]
        return [self.results.record(system, condition)]

    def outdated(self, system: str) -> list[str]:
        """The metrics that this system has only in another edition than the results' own."""
        editions = self.systems[system].editions
        return [
            name
            for name, m in self.results.metrics.items()
            if m.edition not in editions.get(name, [m.edition])
        ]

    def _of(self, system: str, condition: str) -> dict[str, Estimate]:
        """In the catalog's order. Empty unless the system completed the whole condition."""
        records = self.records(system, condition)
        if any(record.status != "ok" for record in records):
            return {}
        if records[0].condition != condition:
            return self._mean(system, self.of)
        task, outdated = self.systems[system].task, self.outdated(system)
        names = [name for name in self.results.metrics_of(task) if name not in outdated]
        found = self._of_mask(records[0]) if task == "mask" else {}
        if scored := self.scored(system, condition):
            found |= estimates_of((m for m in SPEAKER_MEASURES if m.metric.name in names), scored)
            if task == "speaker" and looks_inverted(scored):
                self._inverted.add((system, condition))
        return {name: estimate for name in names if (estimate := found.get(name)) is not None}

    def _mean(self, system: str, of: Callable[[str, str], dict[str, Estimate]]) -> dict[str, Estimate]:
        each = {
            name: [of(system, record.condition).get(name) for record in self.records(system, ALL, metric)]
            for name, metric in self.results.metrics.items()
        }
        return {name: mean_of([*filter(None, own)]) for name, own in each.items() if own and all(own)}

    def _groups(self, task: Task) -> list[Group]:
        return list(groups_in(self.results.suite, task, self.trials(task)))

    def _in_group(self, group: Group, system: str, condition: str) -> dict[str, Estimate]:
        """The headline metrics that the system has, from the group's utterances and trials alone."""
        design, records = self.results.suite, self.records(system, condition)
        names = [name for name in self.of(system, condition) if self.results.metrics[name].headline]
        if names and records[0].condition != condition:
            return self._mean(system, partial(self.in_group, group))
        record, found = records[0], {}
        # Counts are stored by speaker, and a mean of their ratios would be another metric.
        for name in (name for name in names if name in record.values and name not in record.counts):
            values = np.where(group.tests[design.mask_utterances], record.values[name], np.nan)
            if estimate := from_utterances(values, design.mask_units, plain=design.paired is not None):
                found[name] = group.limited(estimate, of_trials=False)
        if record.scores is not None and group.analysis:
            scored = Scored(group.analysis, record.scores[group.trials], llr=self.systems[system].llr)
            of_trials = estimates_of((m for m in SPEAKER_MEASURES if m.metric.name in names), scored)
            found |= {name: group.limited(estimate, of_trials=True) for name, estimate in of_trials.items()}
        return found

    def _trials(self, task: Task) -> TrialAnalysis | None:
        trials = self.results.suite.trials_of(task)
        return TrialAnalysis(trials) if trials else None

    def scored(self, system: str, condition: str) -> Scored | None:
        """A system's trial scores in one real condition, if it has any."""
        info = self.systems[system]
        scores = {r.condition: r.scores for r in self.results.records_of(info) if r.scores is not None}
        if condition not in scores or not (analysis := self.trials(info.task)):
            return None
        clean = Scored(analysis, scores[CLEAN]) if CLEAN in scores else None
        return Scored(analysis, scores[condition], llr=info.llr, clean=clean)

    def looks_inverted(self, system: str, condition: str) -> bool:
        """For the mean over conditions, in any of them."""
        conditions = [record.condition for record in self.records(system, condition)]
        return any(self.of(system, each) and (system, each) in self._inverted for each in conditions)

    def _of_mask(self, record: Record) -> dict[str, Estimate | None]:
        units, plain = self.results.suite.mask_units, self.results.suite.paired is not None
        n = len(units)
        found = {name: from_utterances(values, units, plain=plain) for name, values in record.values.items()}
        found |= {name: Estimate(value, n) for name, value in record.totals.items()}
        found |= fitted(ratios, record.counts, n)
        for measure in MEASURES:
            if measure.fit and measure.name in record.counts:
                found |= fitted(measure.fit, record.counts, n)
        return found
