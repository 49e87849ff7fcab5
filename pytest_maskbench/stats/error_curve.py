"""The measures that depend only on the order of the scores, for many weightings of the trials at once.

A plain measure is one column, in which every trial counts once. A bootstrap has a column for each draw.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.dsp.compiled import kernel


@dataclass(frozen=True)
class Costs:
    p_target: float
    c_miss: float = 1.0
    c_fa: float = 1.0

    @property
    def weights(self) -> tuple[float, float]:
        return self.c_miss * self.p_target, self.c_fa * (1 - self.p_target)

    @property
    def bayes_threshold(self) -> float:
        of_miss, of_false_alarm = self.weights
        return float(np.log(of_false_alarm / of_miss))

    def dcf(self, miss: Floats, false_alarm: Floats) -> Floats:
        """Normalised, so that the better of always accepting and always rejecting costs 1."""
        of_miss, of_false_alarm = self.weights
        return (of_miss * miss + of_false_alarm * false_alarm) / min(of_miss, of_false_alarm)


@dataclass(frozen=True)
class ErrorCurve:
    """Counts of errors, (points, columns), from accepting every trial to rejecting every trial.

    Each measure gives a value for each column: NaN where the column lacks one of the two classes.
    """

    misses: Ints
    false_alarms: Ints

    @classmethod
    def of(cls, misses: Ints, false_alarms: Ints) -> "ErrorCurve":
        """A curve of one column."""
        return cls(misses.astype(np.int32).reshape(-1, 1), false_alarms.astype(np.int32).reshape(-1, 1))

    def rates(self, points: Ints | None = None) -> tuple[Floats, Floats]:
        """Miss and false-alarm rates, everywhere or at one point of each column."""
        at = slice(None) if points is None else (points, np.arange(len(points)))
        with np.errstate(invalid="ignore"):
            return self.misses[at] / self.misses[-1], self.false_alarms[at] / self.false_alarms[0]

    def within(self, false_alarm: float) -> Ints:
        """The point with the fewest misses among those with at most this false-alarm rate."""
        last, columns = len(self.misses) - 1, self.misses.shape[1]
        return first_where(lambda points: self.rates(points)[1] <= false_alarm, columns, last)

    def eer(self) -> Floats:
        after = _crossings(self.misses, self.false_alarms)
        return self._eer_between(after - 1, after)

    def hull_eer(self) -> Floats:
        return self._eer_between(*_crossing_edges(self.misses, self.false_alarms))

    def _eer_between(self, before: Ints, after: Ints) -> Floats:
        (miss, false_alarm), (next_miss, next_false_alarm) = self.rates(before), self.rates(after)
        gap, next_gap = false_alarm - miss, next_miss - next_false_alarm
        return (miss * next_gap + next_miss * gap) / (gap + next_gap)

    def miss_at(self, false_alarm: float) -> Floats:
        miss, reached = self.rates(self.within(false_alarm))
        return np.where(np.isnan(reached), np.nan, miss)

    def min_dcf(self, costs: Costs) -> Floats:
        return costs.dcf(*self.rates(_least_costs(self.misses, self.false_alarms, *costs.weights)))

    def cllr(self) -> Floats:
        """Cllr when each segment's slope is taken as its likelihood ratio. On the hull, this is minCllr."""
        targets, nontargets = (np.abs(np.diff(rate, axis=0)) for rate in self.rates())
        both = targets + nontargets
        return np.abs((rel_entr(targets, both) + rel_entr(nontargets, both)).sum(axis=0)) / (2 * np.log(2))

    def hull(self) -> "ErrorCurve":
        """The convex hull. A column with fewer corners than another repeats its last."""
        corners = np.empty((*self.misses.shape[::-1], 2), np.int32)
        sizes = np.zeros(len(corners), np.intp)
        _keep_corners(self.misses, self.false_alarms, corners, sizes)
        kept = corners[np.arange(len(sizes)), np.minimum(np.arange(sizes.max())[:, None], sizes - 1)]
        return ErrorCurve(kept[..., 0], kept[..., 1])


def first_where(holds: Callable[[Ints], Bools], searches: int, last: int) -> Ints:
    """For several searches at once, the first point up to `last` to pass a test that then stays passed."""
    low = np.zeros(searches, np.intp)
    high = low + last
    for _ in range(last.bit_length()):
        middle = (low + high) // 2
        passed = holds(middle)
        low, high = np.where(passed, low, np.minimum(middle + 1, high)), np.where(passed, middle, high)
    return high


@kernel
def _has_crossed(x: Ints, y: Ints, point: int) -> bool:
    """Whether one column's miss rate has reached its false-alarm rate."""
    return np.int64(x[point]) * y[0] >= np.int64(y[point]) * x[-1]


@kernel
def _crossings(misses: Ints, false_alarms: Ints) -> Ints:
    points = np.empty(misses.shape[1], np.intp)
    for column in range(len(points)):
        x, y, low, high = misses[:, column], false_alarms[:, column], 0, len(misses) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if _has_crossed(x, y, middle) else (middle + 1, high)
        points[column] = high
    return points


@kernel
def _cheapest(x: Ints, y: Ints, of_x: float, of_y: float, low: int, high: int) -> int:
    """The point of one column, from `low` to `high`, with the least weighted sum of errors.

    As x only rises and y only falls, a stretch costs at least its first x with its last y. That rules
    most stretches out.
    """
    step, best, least = int(np.sqrt(high - low)) // 2 + 1, low, of_x * x[low] + of_y * y[low]
    for point in range(high, low, -step):
        cost = of_x * x[point] + of_y * y[point]
        if cost < least:
            best, least = point, cost
    for end in range(high, low, -step):
        start = max(low, end - step)
        if of_x * x[start] + of_y * y[end] < least:
            for point in range(start + 1, end):
                cost = of_x * x[point] + of_y * y[point]
                if cost < least:
                    best, least = point, cost
    return best


@kernel
def _least_costs(misses: Ints, false_alarms: Ints, of_miss: float, of_false_alarm: float) -> Ints:
    points = np.empty(misses.shape[1], np.intp)
    for column in range(len(points)):
        x, y = misses[:, column], false_alarms[:, column]
        points[column] = _cheapest(x, y, of_miss * y[0], of_false_alarm * x[-1], 0, len(x) - 1)
    return points


@kernel
def _crossing_edges(misses: Ints, false_alarms: Ints) -> Ints:
    """The two ends of the hull's edge that has the EER: quickhull, on that side alone."""
    edges = np.empty((2, misses.shape[1]), np.intp)
    for column in range(misses.shape[1]):
        x, y, low, high = misses[:, column], false_alarms[:, column], 0, len(misses) - 1
        while True:
            corner = _cheapest(x, y, float(y[low] - y[high]), float(x[high] - x[low]), low, high)
            if not low < corner < high:
                break
            low, high = (low, corner) if _has_crossed(x, y, corner) else (corner, high)
        edges[0, column], edges[1, column] = low, high
    return edges


@kernel
def _keep_corners(misses: Ints, false_alarms: Ints, corners: Ints, sizes: Ints) -> None:
    """Andrew's monotone chain, with a stack for each column."""
    last = len(misses) - 1
    for point in range(last + 1):
        for column in range(misses.shape[1]):
            x, y, size = misses[point, column], false_alarms[point, column], sizes[column]
            # Most points are no better in either error than the next point or the last corner.
            if 0 < point < last and (x == misses[point + 1, column] or y == corners[column, size - 1, 1]):
                continue
            while size >= 2:
                x0, y0 = corners[column, size - 2, 0], corners[column, size - 2, 1]
                x1, y1 = corners[column, size - 1, 0], corners[column, size - 1, 1]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                size -= 1
            corners[column, size, 0] = x
            corners[column, size, 1] = y
            sizes[column] = size + 1
