"""Measures of a detector, from the scores of its target and non-target trials.

A higher score means the same speaker, and a trial is accepted when its score is at least the threshold.
Equal scores always move together, so the order of the trials never matters. Rates are fractions, and
log-likelihood ratios are natural logarithms.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import ndtri

from pytest_maskbench.arrays import Floats, Ints, as_array
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.errors import InputError
from pytest_maskbench.stats.error_curve import Costs, ErrorCurve

_SAMPLE = 2000


@dataclass(frozen=True)
class OperatingPoint:
    label: str
    miss: float
    false_alarm: float
    threshold: float
    """Halfway between the highest score that is rejected and the lowest that is accepted."""


class Roc:
    """The rates at every distinct score, from accepting every trial to rejecting every trial."""

    def __init__(self, targets: Any, nontargets: Any) -> None:
        thresholds, misses, false_alarms = _merged(*map(np.sort, _checked(targets, nontargets)))
        self.thresholds: Floats = thresholds
        self.thresholds[-1] = np.inf
        self.errors = ErrorCurve(misses[:, None], false_alarms[:, None])

    @cached_property
    def miss(self) -> Floats:
        return self.errors.misses[:, 0] / self.errors.misses[-1]

    @cached_property
    def false_alarm(self) -> Floats:
        return self.errors.false_alarms[:, 0] / self.errors.false_alarms[0]

    def det(self) -> tuple[Floats, Floats]:
        """False alarms and misses as normal deviates, the axes of a DET plot. The ends are infinite."""
        return ndtri(self.false_alarm), ndtri(self.miss)

    def at_eer(self) -> OperatingPoint:
        """The threshold whose two rates are nearest to equal."""
        return self._point("EER", np.abs(self.miss - self.false_alarm).argmin())

    def at_min_dcf(self, p_target: float = 0.01, *, c_miss: float = 1, c_fa: float = 1) -> OperatingPoint:
        cost = _costs(p_target, c_miss, c_fa).dcf(self.miss, self.false_alarm)
        return self._point(f"minDCF {p_target:g}", cost.argmin())

    def at_false_alarm(self, false_alarm: float = 0.01) -> OperatingPoint:
        """The fewest misses that a threshold gives with at most this false-alarm rate."""
        if not (isinstance(false_alarm, Real) and 0 <= false_alarm <= 1):
            raise InputError(f"false_alarm is {false_alarm!r}, expected a fraction from 0 to 1.")
        return self._point(f"{100 * false_alarm:g}% false alarms", self.errors.within(false_alarm)[0])

    def at_threshold(self, threshold: float, label: str = "threshold") -> OperatingPoint:
        if not isinstance(threshold, Real) or math.isnan(threshold):
            raise InputError(f"threshold is {threshold!r}, expected a number.")
        index = np.searchsorted(self.thresholds, threshold)
        return OperatingPoint(label, float(self.miss[index]), float(self.false_alarm[index]), threshold)

    def _point(self, label: str, index: np.integer[Any]) -> OperatingPoint:
        threshold = self.thresholds[index]
        if index > 0:
            rejected = self.thresholds[index - 1]
            halfway = rejected / 2 + threshold / 2 if np.isfinite(threshold) else rejected
            threshold = max(halfway, np.nextafter(rejected, np.inf))
        return self.at_threshold(float(threshold), label)


def roc(targets: Any, nontargets: Any) -> Roc:
    """The ROC and DET curves (`miss`, `false_alarm`, `thresholds`, `det()`) and their operating points."""
    return Roc(targets, nontargets)


def eer(targets: Any, nontargets: Any) -> float:
    """The equal error rate: where the linearly interpolated ROC has as many misses as false alarms."""
    classes = targets, nontargets = _checked(targets, nontargets)

    def crossed(threshold: float) -> bool:
        misses, false_alarms = _count_errors(threshold, *classes)
        return misses * len(nontargets) >= false_alarms * len(targets)

    # Only the two scores around the crossing matter. Closing in on them is far cheaper than sorting.
    low, high, inside = -np.inf, np.inf, list(classes)
    while count := sum(map(len, inside)):
        sample = np.unique(np.concatenate([scores[:: count // _SAMPLE + 1] for scores in inside]))
        bounds = np.concatenate([[low], sample, [high]])
        after = bisect_left(sample, True, key=crossed)
        low, high = bounds[after : after + 2]
        inside = [scores[(scores > low) & (scores < high)] for scores in inside]
    return _errors_at([low, high], *classes).eer().item()


def eer_rocch(targets: Any, nontargets: Any) -> float:
    """The equal error rate of the ROC's convex hull. It is at most `eer`, and at most 0.5."""
    return Roc(targets, nontargets).errors.hull_eer().item()


def min_dcf(
    targets: Any, nontargets: Any, p_target: float = 0.01, *, c_miss: float = 1, c_fa: float = 1
) -> float:
    """The least detection cost over all thresholds.

    The cost is c_miss p_target P(miss) + c_fa (1 - p_target) P(false alarm), divided by the smaller of
    its two coefficients.
    """
    return Roc(targets, nontargets).errors.min_dcf(_costs(p_target, c_miss, c_fa)).item()


def act_dcf(
    targets: Any, nontargets: Any, p_target: float = 0.01, *, c_miss: float = 1, c_fa: float = 1
) -> float:
    """The detection cost of log-likelihood ratios at log(c_fa (1 - p_target) / (c_miss p_target))."""
    costs = _costs(p_target, c_miss, c_fa)
    errors = _errors_at([costs.bayes_threshold], *_checked(targets, nontargets))
    return costs.dcf(*errors.rates())[1].item()


def miss_at_false_alarm(targets: Any, nontargets: Any, false_alarm: float = 0.01) -> float:
    """The lowest miss rate that a threshold gives with at most this false-alarm rate."""
    return Roc(targets, nontargets).at_false_alarm(false_alarm).miss


def cllr(targets: Any, nontargets: Any) -> float:
    """The cost of log-likelihood ratios, in bits. Always answering 0 costs 1."""
    targets, nontargets = _checked(targets, nontargets)
    return float(bits_lost(targets).mean() + bits_lost(-nontargets).mean()) / 2


def min_cllr(targets: Any, nontargets: Any) -> float:
    """Cllr after the best calibration that keeps the order of the scores."""
    return Roc(targets, nontargets).errors.hull().cllr().item()


def bits_lost(support: Floats) -> Floats:
    """The cost of log-likelihood ratios, each signed so that positive supports the truth."""
    return np.logaddexp(0, -support) / np.log(2)


@kernel
def _merged(targets: Floats, nontargets: Floats) -> tuple[Floats, Ints, Ints]:
    """Each distinct score of two sorted classes, and one place more, with the errors of that threshold."""
    size = len(targets) + len(nontargets) + 1
    thresholds, misses, false_alarms = np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32)
    missed = rejected = point = 0
    misses[0], false_alarms[0] = 0, len(nontargets)
    for _ in range(size - 1):
        target, nontarget = (
            targets[min(missed, len(targets) - 1)],
            nontargets[min(rejected, len(nontargets) - 1)],
        )
        is_target = (rejected == len(nontargets)) | ((missed < len(targets)) & (target < nontarget))
        score = target if is_target else nontarget
        if point == 0 or score != thresholds[point - 1]:
            thresholds[point] = score
            point += 1
        missed += is_target
        rejected += not is_target
        misses[point], false_alarms[point] = missed, len(nontargets) - rejected
    return thresholds[: point + 1], misses[: point + 1], false_alarms[: point + 1]


def _count_errors(threshold: float, targets: Floats, nontargets: Floats) -> tuple[int, int]:
    return int(np.count_nonzero(targets < threshold)), int(np.count_nonzero(nontargets >= threshold))


def _errors_at(thresholds: list[float], targets: Floats, nontargets: Floats) -> ErrorCurve:
    """The curve through only these few thresholds."""
    counts = [_count_errors(threshold, targets, nontargets) for threshold in thresholds]
    return ErrorCurve.of(*np.transpose([(0, len(nontargets)), *counts, (len(targets), 0)]))


def _checked(targets: Any, nontargets: Any) -> tuple[Floats, Floats]:
    return _scores(targets, "targets"), _scores(nontargets, "nontargets")


def _scores(values: Any, what: str) -> Floats:
    array = as_array(values, what)
    if array.size == 0:
        raise InputError(f"{what} is empty. The measure needs the scores of both kinds of trial.")
    if array.dtype.kind in "bc":
        raise InputError(
            f"{what} is {array.dtype.name}, expected real scores. "
            "Pass the scores of the target trials and of the others: scores[labels], scores[~labels]."
        )
    if array.size != max(array.shape, default=1):
        raise InputError(f"{what} has shape {array.shape}, expected one score for each trial.")
    return array.astype(np.float64, copy=False).reshape(-1)


def _costs(p_target: float, c_miss: float, c_fa: float) -> Costs:
    if not (isinstance(p_target, Real) and 0 < p_target < 1):
        raise InputError(f"p_target is {p_target!r}, expected a probability above 0 and below 1.")
    for name, cost in (("c_miss", c_miss), ("c_fa", c_fa)):
        if not (isinstance(cost, Real) and 0 < cost < math.inf):
            raise InputError(f"{name} is {cost!r}, expected a cost above 0.")
    return Costs(float(p_target), float(c_miss), float(c_fa))
