"""A speaker measure: its metric, and how it is estimated from a system's scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pytest_maskbench.arrays import Floats
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.bootstrap import Resampled
from pytest_maskbench.stats.error_curve import ErrorCurve
from pytest_maskbench.stats.estimate import Estimate


@dataclass(frozen=True)
class SpeakerMeasure:
    metric: Metric
    estimate: Callable[[Scored], Estimate | None]
    """None where the trials cannot have it."""
    needs_llr: bool = False


@dataclass(frozen=True)
class CurveMeasure:
    """One that depends only on the order of the scores. All share one pass over the draws' error curves."""

    metric: Metric
    of_curve: Callable[[ErrorCurve], Floats]
    estimate: Callable[[Resampled, Floats], Estimate] = Resampled.estimate_of_rate
    needs_llr: bool = False


def speaker_metric(name: str, label: str, meaning: str, **more: Any) -> Metric:
    """An error rate, unless `more` says otherwise."""
    usual: dict[str, Any] = {"direction": "lower", "tasks": ("speaker",), "unit": "rate", "tolerance": 0.01}
    return Metric(name=name, label=label, meaning=meaning, **usual | more)


def estimates_of(measures: Iterable[SpeakerMeasure | CurveMeasure], scored: Scored) -> dict[str, Estimate]:
    """Each metric that is defined for these trials."""
    trials = scored.trials
    due = {m.metric.name: m for m in measures if all(trials.class_sizes) and (scored.llr or not m.needs_llr)}
    of_curve = {name: m.of_curve for name, m in due.items() if isinstance(m, CurveMeasure)}
    columns = trials.measure(scored.scores, of_curve) if of_curve else {}
    found = {
        name: m.estimate(trials, columns[name]) if isinstance(m, CurveMeasure) else m.estimate(scored)
        for name, m in due.items()
    }
    return {name: estimate for name, estimate in found.items() if estimate}
