"""A value with its sampling noise, in one form for means, jackknives and bootstraps.

Noise is a vector of deviations whose length is the standard error. Systems share their speakers and
their bootstrap draws, so the deviations of a difference, or of a mean over conditions, are the
difference or the mean of the deviations. Every paired test follows from that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import stdtrit

from pytest_maskbench.arrays import Floats, Ints

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float
    n: int
    """Utterances or trials behind it."""
    deviations: Floats | None = None
    """None where the noise cannot be known."""
    df: int = 0
    events: int | None = None
    """For an error rate: the most independent trials that it can be worth. Marks it as a rate."""
    optimism: float = 0.0
    """For a cost at the threshold that suits these trials best: how far below the truth it tends to read."""

    @property
    def standard_error(self) -> float | None:
        return None if self.deviations is None else float(np.linalg.norm(self.deviations))


@cache
def critical_t(df: int) -> float:
    return float(stdtrit(df, (1 + CONFIDENCE) / 2))


def from_utterances(values: Floats, units: Ints, *, plain: bool = False) -> Estimate | None:
    """The mean of the units' means, so that each speaker weighs the same, or the `plain` mean of the values.

    Either way it is the units that were sampled. NaN is left out.
    """
    defined = np.isfinite(values)
    counts = np.bincount(units, defined)
    present = counts > 0
    if not present.any():
        return None
    means = np.bincount(units, np.where(defined, values, 0))[present] / counts[present]
    weights = counts[present] if plain else np.ones(len(means))
    value, n, count = float(np.average(means, weights=weights)), int(defined.sum()), len(means)
    if count < 2:
        return Estimate(value, n)
    # The jackknife: how far each unit pulls the mean. With equal weights it is the usual standard error.
    pulls = weights * (means - value) / (weights.sum() - weights)
    deviations = np.zeros(len(counts))
    deviations[present] = (pulls - pulls.mean()) * np.sqrt((count - 1) / count)
    # A few heavy units are worth fewer than their number (Kish's effective sample size).
    worth = math.ceil(weights.sum() ** 2 / (weights @ weights))
    return Estimate(value, n, deviations, worth - 1)


def from_jackknife(value: float, left_out: Floats, n: int) -> Estimate | None:
    """`left_out` holds the value without each unit in turn."""
    count = len(left_out)
    if not np.isfinite(value):
        return None
    if count < 2 or not np.isfinite(left_out).all():
        return Estimate(value, n)
    return Estimate(value, n, (left_out.mean() - left_out) * np.sqrt((count - 1) / count), count - 1)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """The mean over conditions."""
    value = float(np.mean([estimate.value for estimate in estimates]))
    n = sum(estimate.n for estimate in estimates)
    deviations = [estimate.deviations for estimate in estimates if estimate.deviations is not None]
    if len(deviations) < len(estimates):
        return Estimate(value, n)
    events = [estimate.events for estimate in estimates if estimate.events is not None]
    df = min(estimate.df for estimate in estimates)
    optimism = float(np.mean([estimate.optimism for estimate in estimates]))
    # Conditions share their utterances, so together they are worth no more trials than one.
    return Estimate(value, n, np.mean(deviations, axis=0), df, max(events, default=None), optimism)
