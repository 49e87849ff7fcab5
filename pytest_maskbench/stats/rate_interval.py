"""The interval of a rate: lopsided near 0 and 1, and never of zero width."""

import math
from statistics import NormalDist

from pytest_maskbench.stats.estimate import CONFIDENCE, Estimate, critical_t

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def rate_interval(estimate: Estimate) -> tuple[float, float]:
    """Wilson's interval, on the number of independent trials that would give the same standard error.

    That number is at most `estimate.events`, which also stands in where the rate is 0 or 1.
    The upper end is raised by `estimate.optimism`, which is too rough a figure to raise the lower end by.
    """
    error = estimate.standard_error
    if error is None or estimate.events is None:
        raise ValueError("only a rate with a standard error has this interval")
    rate = min(max(estimate.value, 0.0), 1.0)
    variance = rate * (1 - rate)
    # The standard error is itself an estimate, and so takes Student's t. The count of events is not.
    pull = max((critical_t(estimate.df) * error) ** 2 / variance if variance else 0, _Z**2 / estimate.events)
    centre = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(pull * variance + pull**2 / 4) / (1 + pull)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half) + estimate.optimism)
