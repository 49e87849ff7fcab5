"""Paired tests between systems, and Holm's correction for making many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.stats.estimate import Estimate, critical_t

ALPHA = 0.05
# Values are stored in single precision.
RELATIVE_RESOLUTION = 1e-6


@dataclass(frozen=True)
class Difference:
    """The first system's value minus the second's, with its uncorrected 95% interval."""

    metric: Metric
    value: float
    low: float | None
    high: float | None
    p: float | None
    """Two-sided and uncorrected. None where the noise is unknown."""


class Pairs:
    """Every pair among some systems on one metric. Entry [i, j] is system i minus system j.

    Entries are NaN where a system has no estimate, and p also where the noise is unknown.
    """

    def __init__(self, metric: Metric, estimates: Sequence[Estimate | None]) -> None:
        self.metric = metric
        values = np.array([estimate.value if estimate else np.nan for estimate in estimates])
        known = {i: e.deviations for i, e in enumerate(estimates) if e and e.deviations is not None}
        deviations = np.zeros((len(values), max(map(len, known.values()), default=0)))
        df = np.full(len(values), np.nan)
        for index, estimate in enumerate(estimates):
            if estimate and index in known:
                deviations[index], df[index] = known[index], estimate.df

        products = deviations @ deviations.T
        squares = np.diag(products)
        self.difference: Floats = values[:, None] - values
        self._df = np.minimum(df[:, None], df)
        self._error = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
        resolution = np.maximum(
            metric.resolution, RELATIVE_RESOLUTION * np.maximum.outer(abs(values), abs(values))
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(abs(self.difference) <= resolution, 0, abs(self.difference) / self._error)
        self.p: Floats = 2 * stdtr(self._df, -t)

    def between(self, first: int, second: int) -> Difference | None:
        value, p = float(self.difference[first, second]), float(self.p[first, second])
        if np.isnan(value):
            return None
        if np.isnan(p):
            return Difference(self.metric, value, None, None, None)
        margin = critical_t(int(self._df[first, second])) * float(self._error[first, second])
        return Difference(self.metric, value, value - margin, value + margin, p)


def difference(metric: Metric, first: Estimate, second: Estimate) -> Difference:
    found = Pairs(metric, [first, second]).between(0, 1)
    assert found is not None
    return found


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values. NaN marks a test that was not made, and stays NaN."""
    flat = p.ravel()
    order = np.argsort(flat, kind="stable")[: np.count_nonzero(~np.isnan(flat))]
    adjusted = np.full(flat.shape, np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(flat[order] * np.arange(len(order), 0, -1)))
    return adjusted.reshape(p.shape)


def wins(pairs: Pairs) -> Array:
    """Entry [i, j] is true if system i is better than system j, after correcting for every pair."""
    count = len(pairs.p)
    upper = np.triu_indices(count, 1)
    significant = np.zeros((count, count), bool)
    significant[upper] = holm(pairs.p[upper]) <= ALPHA
    return (significant | significant.T) & (pairs.metric.sign * pairs.difference > 0)


def rank_intervals(pairs: Pairs) -> list[tuple[int, int] | None]:
    """From 1 + the number significantly better, to K - the number significantly worse."""
    count, beats = len(pairs.p), wins(pairs)
    ranked = ~np.isnan(np.diag(pairs.p))
    return [
        (1 + int(beats[:, index].sum()), int(ranked.sum() - beats[index].sum())) if ranked[index] else None
        for index in range(count)
    ]
