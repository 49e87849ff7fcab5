"""From records to an estimate of every metric, for each system in each condition."""

from functools import cache

from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.metrics.registry import MEASURES
from pytest_maskbench.metrics.speaker.catalog import EER
from pytest_maskbench.metrics.speaker.trial_analysis import TrialAnalysis
from pytest_maskbench.results.model import Record, Results, SystemInfo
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
            each = {
                name: [self.of(system, r.condition).get(name) for r in self.records(system, ALL, metric)]
                for name, metric in self.results.metrics.items()
            }
            return {name: mean_of([*filter(None, own)]) for name, own in each.items() if own and all(own)}
        info = self.systems[system]
        found = self._of_mask(records[0]) if info.task == "mask" else self._of_speaker(info, records[0])
        outdated = self.outdated(system)
        names = (name for name in self.results.metrics_of(info.task) if name not in outdated)
        return {name: estimate for name in names if (estimate := found.get(name)) is not None}

    def _trials(self, task: Task) -> TrialAnalysis | None:
        trials = self.results.suite.trials_of(task)
        return TrialAnalysis(trials) if trials else None

    def _of_speaker(self, system: SystemInfo, record: Record) -> dict[str, Estimate | None]:
        analysis = self.trials("speaker")
        assert analysis is not None
        assert record.scores is not None
        clean = next((r.scores for r in self.results.records_of(system) if r.condition == CLEAN), None)
        return dict(analysis.estimates(record.scores, llr=system.llr, clean_scores=clean))

    def _of_mask(self, record: Record) -> dict[str, Estimate | None]:
        units, plain = self.results.suite.mask_units, self.results.suite.paired is not None
        n = len(units)
        found = {name: from_utterances(values, units, plain=plain) for name, values in record.values.items()}
        found |= {name: Estimate(value, n) for name, value in record.totals.items()}
        found |= fitted(ratios, record.counts, n)
        for measure in MEASURES:
            if measure.fit and measure.name in record.counts:
                found |= fitted(measure.fit, record.counts, n)
        if record.scores is not None and (analysis := self.trials("mask")):
            found[EER.name] = analysis.eer(record.scores)
        return found
