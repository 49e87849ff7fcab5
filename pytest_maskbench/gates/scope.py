"""What a run and its baseline can be compared on, and what becomes of the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from pytest_maskbench.board.notes import status_of
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.messages import first_few
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.results.model import Record, SystemInfo
from pytest_maskbench.suites.design import ALL

_NARROWED, _NEW = "The comparison was narrowed. Not selected", "Not in the baseline"


class Scope:
    def __init__(self, baseline: Scoring, new: Scoring, also: Collection[str]) -> None:
        """The metrics in `also` are compared even if they are not gated by default."""
        self._baseline, self._new, self._also = baseline, new, also
        self._left_out: dict[str, dict[str, None]] = defaultdict(dict)
        self.problems: dict[str, list[str]] = {}
        """For each system that is judged, what fails it without any comparison."""
        self.metrics: dict[tuple[str, str], list[Metric]] = {}
        """Those to compare, by system and condition."""
        known = {system.name: system for system in baseline.results.scored_systems()}
        for name in sorted(known):
            self._add(known[name])
        for name in sorted({system.name for system in new.results.scored_systems()} - known.keys()):
            self._leave_out(_NEW, name)

    @property
    def notes(self) -> list[str]:
        return [f"{why}, so not compared: {first_few(names)}." for why, names in self._left_out.items()]

    def _leave_out(self, why: str, what: str) -> None:
        self._left_out[why][what] = None

    def _add(self, system: SystemInfo) -> None:
        name, now = system.name, self._new.systems.get(system.name)
        if now is not None and not self._new.results.was_run(now):
            self._leave_out(_NARROWED, name)
        elif now is None or now.task != system.task:
            self.problems[name] = [
                f"{name} is in the baseline, but not in this run. If it was renamed or removed, update the "
                "baseline; to leave it out once, deselect it with -k."
            ]
        elif now.oracle != system.oracle:
            self.problems[name] = [
                f"{name} is an oracle in only one of the baseline and this run. Update the baseline."
            ]
        else:
            self.problems[name] = []
            conditions, metrics = list(self._completed(system)), list(self._gated(system, now))
            for condition in conditions:
                # What has no better direction can cancel in a mean, or hide in it.
                has_mean = condition != ALL and ALL in conditions
                due = (m for m in metrics if not (has_mean and m.of_system and m.sign))
                self.metrics[name, condition] = [m for m in due if self._is_in_both(name, condition, m)]

    def _completed(self, system: SystemInfo) -> Iterator[str]:
        """The conditions that both runs completed."""
        name, real = system.name, self._new.results.suite.condition_names(system.task)
        for condition in self._baseline.conditions(system.task):
            before = status_of(self._baseline.records(name, condition))[0]
            status, reason = status_of(self._new.records(name, condition))
            where = f"{name}[{condition}]"
            if before == status == "ok":
                yield condition
            elif condition not in real:
                continue
            elif before != "ok":
                self._leave_out(_NEW, where)
            elif status == "deselected":
                self._leave_out(_NARROWED, where)
            else:
                self.problems[name].append(f"{where} has no result to compare ({status}: {reason})")

    def _gated(self, before: SystemInfo, now: SystemInfo) -> Iterator[Metric]:
        """But for those whose definition has changed."""
        old, new = self._baseline.results, self._new.results
        for name, metric in (old.metrics | new.metrics).items():
            if now.task not in metric.tasks or not (metric.headline or metric.gated or name in self._also):
                continue
            in_both = name in old.metrics and name in new.metrics
            if not in_both or set(old.editions(before, name)) & set(new.editions(now, name)):
                yield metric
            elif any(name in self._new.of(now.name, c) for c in self._new.conditions(now.task)):
                held = any(name in self._baseline.of(now.name, c) for c in self._new.conditions(now.task))
                editions = f"{old.editions(before, name)[-1]}, now {metric.edition}"
                why, what = (f"The baseline has {name} in {editions}", now.name) if held else (_NEW, name)
                self._leave_out(why, what)

    def _is_in_both(self, system: str, condition: str, metric: Metric) -> bool:
        name, where, runs = metric.name, f"{system}[{condition}]", (self._baseline, self._new)
        if lacking := _where_not_a_number(name, *(run.records(system, condition) for run in runs)):
            self.problems[system].append(
                f"{where} {name} has values that are not numbers in {lacking}, so it cannot be compared."
            )
            return False
        before, after = (name in run.of(system, condition) for run in runs)
        if after and not before:
            self._leave_out(_NEW, name)
        elif before and not after and (metric.universal or name not in self._new.results.metrics):
            self.problems[system].append(f"{where} no longer has {name}, which the baseline has.")
        elif before and not after:
            self._leave_out(f"{name} no longer applies", system)
        return before and after


def _where_not_a_number(metric: str, baseline: list[Record], new: list[Record]) -> str | None:
    """A metric may be undefined on some utterances, if they are the same in both runs."""
    for pair in zip(baseline, new, strict=True):
        old, now = (record.values.get(metric, record.totals.get(metric)) for record in pair)
        if old is None or now is None:
            continue
        was, still_is = np.isfinite(old), np.isfinite(now)
        if not was.any() or (still_is & ~was).any():
            return "the baseline"
        if (was & ~still_is).any():
            return "this run"
    return None
