"""A run against its baseline. A loss fails if it is beyond both a tolerance and the system's randomness."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pytest_maskbench.board.differences import ALPHA, holm
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.gates.change import Change
from pytest_maskbench.gates.measuring import Changes
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.gates.scope import Scope


class Comparison:
    def __init__(self, baseline: Scoring, new: Scoring, tolerances: Mapping[str, float]) -> None:
        """A metric in `tolerances` is compared even if it is not gated by default."""
        scope, changes = Scope(baseline, new, tolerances), Changes(baseline, new, tolerances)
        self._problems, self.notes = scope.problems, scope.notes
        self.changes = _corrected([c for item, own in scope.metrics.items() for c in changes.of(*item, own)])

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
        return Outcome(
            f"baseline[{system}]",
            not failures,
            "\n".join(lines + _trade_offs(own)),
            tuple(dict.fromkeys(harmed.index for change in regressions for harmed in change.worst)),
            tuple(dict.fromkeys(index for change in regressions for index in change.broken_enrolments)),
        )


def _corrected(changes: list[Change]) -> list[Change]:
    """Holm's correction over all that was compared: for the losses, and apart from that for the gains."""
    p, lost = np.array([change.p for change in changes]), np.array([change.loss > 0 for change in changes])
    adjusted = np.where(lost, holm(np.where(lost, p, 1)), holm(np.where(lost, 1, p)))
    return [replace(c, beyond_noise=bool(own <= ALPHA)) for c, own in zip(changes, adjusted, strict=True)]


def _trade_offs(changes: list[Change]) -> list[str]:
    """Where one headline metric of a system rose while another fell, as tuning for H-FA can do to STOI."""
    sure = [change for change in changes if change.metric.headline and change.beyond_noise]
    conditions: dict[str, list[str]] = {}
    for better in (change for change in sure if change.loss < 0):
        for worse in (c for c in sure if c.loss > 0 and c.condition == better.condition):
            trade = f"{better.system}: {_moved(better)} while {_moved(worse)}"
            conditions.setdefault(trade, []).append(better.condition)
    return [f"{trade} in {', '.join(names)}." for trade, names in conditions.items()]


def _moved(change: Change) -> str:
    return f"{change.metric.label} {'rose' if change.after > change.before else 'fell'}"
