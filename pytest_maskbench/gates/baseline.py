"""A run against its baseline. A loss fails if it is beyond both a tolerance and the system's randomness."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.board.differences import ALPHA, difference, holm
from pytest_maskbench.board.notes import status_of
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.gates.change import Change
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.gates.reseeding import Shifts, shifts_of_scores, shifts_of_values
from pytest_maskbench.messages import first_few
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.results.model import SystemInfo
from pytest_maskbench.suites.design import ALL


class Comparison:
    def __init__(self, baseline: Scoring, new: Scoring, tolerances: Mapping[str, float]) -> None:
        """A metric in `tolerances` is compared even if it is not gated by default."""
        self._baseline, self._new, self._tolerances = baseline, new, tolerances
        self._problems: dict[str, list[str]] = {}
        self._left_out: dict[str, dict[str, None]] = {}
        self._score_shifts = cache(self._shifts_of_scores)
        self.changes = [change for system in _gated(baseline) for change in self._changes_of(system)]
        self._correct()
        known = {system.name for system in _gated(baseline)}
        for system in (system for system in _gated(new) if system.name not in known):
            self._leave_out("Not in the baseline", system.name)

    def _leave_out(self, why: str, what: str) -> None:
        self._left_out.setdefault(why, {})[what] = None

    def _changes_of(self, system: SystemInfo) -> Iterator[Change]:
        name, now = system.name, self._new.systems.get(system.name)
        if now is not None and not self._new.results.was_run(now):
            self._leave_out("The comparison was narrowed. Not selected", name)
            return
        problems = self._problems.setdefault(name, [])
        if now is None or now.task != system.task:
            problems.append(
                f"{name} is in the baseline, but not in this run. If it was renamed or removed, update the "
                "baseline; to leave it out once, deselect it with -k."
            )
            return
        if now.oracle != system.oracle:
            problems.append(
                f"{name} is an oracle in only one of the baseline and this run. Update the baseline."
            )
            return
        metrics = list(self._metrics_of(system, now))
        conditions = list(self._completed(system))
        for condition in conditions:
            for metric in metrics:
                if condition == ALL or ALL not in conditions or not metric.of_system:
                    yield from self._change(name, condition, metric)

    def _completed(self, system: SystemInfo) -> Iterator[str]:
        """The conditions that both runs completed."""
        name, real = system.name, self._new.results.suite.condition_names(system.task)
        for condition in self._baseline.conditions(system.task):
            before = status_of(self._baseline.records(name, condition))[0]
            status, reason = status_of(self._new.records(name, condition))
            if before == status == "ok":
                yield condition
            elif condition not in real:
                continue
            elif before != "ok":
                self._leave_out("Not in the baseline", f"{name}[{condition}]")
            elif status == "deselected":
                self._leave_out("The comparison was narrowed. Not selected", f"{name}[{condition}]")
            else:
                self._problems[name].append(
                    f"{name}[{condition}] has no result to compare ({status}: {reason})"
                )

    def _metrics_of(self, before: SystemInfo, now: SystemInfo) -> Iterator[Metric]:
        old, new = self._baseline.results, self._new.results
        for name, metric in (old.metrics | new.metrics).items():
            if now.task not in metric.tasks or not (
                metric.headline or metric.gated or name in self._tolerances
            ):
                continue
            in_both = name in old.metrics and name in new.metrics
            if not in_both or set(old.editions(before, name)) & set(new.editions(now, name)):
                yield metric
            elif name in self._measured(self._baseline, before):
                editions = f"{old.editions(before, name)[-1]}, now {metric.edition}"
                self._leave_out(f"The baseline has {name} in {editions}", before.name)

    @staticmethod
    def _measured(scoring: Scoring, system: SystemInfo) -> set[str]:
        conditions = scoring.conditions(system.task)
        return {name for condition in conditions for name in scoring.of(system.name, condition)}

    def _change(self, system: str, condition: str, metric: Metric) -> Iterator[Change]:
        name, where = metric.name, f"{system}[{condition}]"
        before, after = (run.of(system, condition).get(name) for run in (self._baseline, self._new))
        old, new = (_by_utterance(run, system, condition, name) for run in (self._baseline, self._new))
        if old is not None and new is not None and (np.isfinite(old) != np.isfinite(new)).any():
            lacking = "the baseline" if np.isfinite(new[~np.isfinite(old)]).any() else "this run"
            self._problems[system].append(
                f"{where} {name} is not a number for some utterances in {lacking}, so it cannot be compared."
            )
        elif before is None:
            if after is not None:
                self._leave_out("Not in the baseline", name)
        elif after is None:
            if metric.universal or name not in self._new.results.metrics:
                self._problems[system].append(f"{where} no longer has {name}, which the baseline has.")
            else:
                self._leave_out(f"{name} no longer applies", system)
        else:
            tolerance = self._tolerances.get(name, metric.tolerance)
            change = Change(system, condition, metric, before.value, after.value, tolerance, 0.0, 0.0)
            if old is not None and new is not None:
                gains = (metric.sign or np.sign(before.value - after.value)) * (new - old)
                shifts = shifts_of_values(np.arange(len(gains)), gains, tolerance)
                yield replace(
                    change, p_worse=shifts.p_worse, p_better=shifts.p_better, shifts=shifts, values=(old, new)
                )
            else:
                yield self._pooled(change, (difference(metric, after, before).p or 0) / 2)

    def _pooled(self, change: Change, p: float) -> Change:
        """`p` is from resampling speakers, which sees what is wrong with all of them, such as calibration."""
        p_worse, p_better = (p, 1.0) if change.loss > 0 else (1.0, p)
        if "speaker" not in change.metric.tasks:
            return replace(change, p_worse=p_worse, p_better=p_better)
        shifts = self._score_shifts(change.system, change.condition)
        # Only a speaker model answers for single trials, and only once, under its leading metric.
        alone = self._new.systems[change.system].task == "speaker" and "mask" in change.metric.tasks
        if not alone or change.tolerance > change.metric.tolerance:
            shifts = replace(shifts, broken=shifts.broken[:0])
        p_worse, p_better = 2 * min(p_worse, shifts.p_worse), 2 * min(p_better, shifts.p_better)
        return replace(change, p_worse=p_worse, p_better=p_better, shifts=shifts)

    def _shifts_of_scores(self, system: str, condition: str) -> Shifts:
        trials = self._new.results.suite.trials_of(self._new.systems[system].task)
        assert trials is not None
        before, after = (
            np.array([record.scores for record in run.records(system, condition)])
            for run in (self._baseline, self._new)
        )
        return shifts_of_scores(trials, before.mean(axis=0), after.mean(axis=0))

    def _correct(self) -> None:
        """Holm's correction, over all that was compared."""
        worse, better = (
            holm(np.array([getattr(change, side) for change in self.changes], float)) <= ALPHA
            for side in ("p_worse", "p_better")
        )
        for change, is_worse, is_better in zip(self.changes, worse, better, strict=True):
            change.surely_worse = bool(is_worse and change.loss > 0)
            change.surely_better = bool(is_better and change.loss < 0)

    def trade_offs(self, system: str) -> list[str]:
        """Where one headline metric rose while another fell, as tuning for H-FA alone can do to STOI."""
        own = [change for change in self.changes if change.system == system and change.metric.headline]
        conditions: dict[str, list[str]] = {}
        for rose in (change for change in own if change.surely_better):
            for fell in (c for c in own if c.surely_worse and c.condition == rose.condition):
                trade = f"{rose.metric.label} {_moved(rose)} while {fell.metric.label} {_moved(fell)}"
                conditions.setdefault(trade, []).append(rose.condition)
        return [f"{system}: {trade} in {', '.join(names)}." for trade, names in conditions.items()]

    @property
    def notes(self) -> list[str]:
        return [f"{why}, so not compared: {first_few(names)}." for why, names in self._left_out.items()]

    @property
    def outcomes(self) -> list[Outcome]:
        if not self.changes and not any(self._problems.values()):
            message = "This run and the baseline have no result in common to compare."
            return [Outcome("baseline", False, "\n".join([message, *self.notes]))]
        return [self._outcome(system) for system in self._problems]

    def _outcome(self, system: str) -> Outcome:
        own = [change for change in self.changes if change.system == system]
        regressions = [change for change in own if change.is_regression]
        failures = [*self._problems[system], *map(str, regressions)]
        if not failures and all(change.metric.of_system for change in own):
            failures = [f"{system} has no score that can be compared with the baseline's. Update it."]
        lines = failures or [f"{system} has no loss beyond tolerance and noise in {len(own)} comparisons."]
        if not failures and (noisy := [change for change in own if change.is_within_noise]):
            worst = max(noisy, key=lambda change: change.loss / (change.tolerance or 1))
            lines.append(f"{len(noisy)} losses are beyond tolerance but within noise. The largest: {worst}")
        named = dict.fromkeys(index for change in regressions for index in change.worst_utterances)
        return Outcome(
            f"baseline[{system}]", not failures, "\n".join(lines + self.trade_offs(system)), tuple(named)
        )


def _gated(scoring: Scoring) -> list[SystemInfo]:
    return sorted(scoring.results.scored_systems(), key=lambda system: system.name)


def _moved(change: Change) -> str:
    return "rose" if change.after > change.before else "fell"


def _by_utterance(scoring: Scoring, system: str, condition: str, metric: str) -> Floats | None:
    """The value on each test utterance, averaged over conditions. NaN for one that was not measured."""
    records, suite = scoring.records(system, condition), scoring.results.suite
    if not all(metric in record.values for record in records):
        return None
    values = np.full(len(suite.speakers), np.nan)
    with np.errstate(invalid="ignore"):
        values[suite.mask_utterances] = np.mean([record.values[metric] for record in records], 0, float)
    return values
