"""Gamma as Kressner and Rozell (2015) estimate it, for comparison with published values.

The model is that of `clustering`. Here the masks are cut to the shortest, and the fit maximises the
likelihood with its normalising constant replaced by the mean-field bound, under the authors' L2 penalty.
That is biased, upwards at low gamma and downwards at high gamma: prefer `clustering` otherwise.
The penalty is sized for tens of masks, and raises the value for a single one.

Above gamma = 1.65 the mean field has many fixed points, so this likelihood has kinks and small jumps, and
optimisers stop at slightly different places. Expect other implementations to agree to about one decimal.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.agreement import binary_pairs
from pytest_maskbench.metrics.mask.chequerboard import Chequerboard, neighbours
from pytest_maskbench.metrics.mask.clustering import clustering, gamma_metric
from pytest_maskbench.metrics.measure import Components, Measure, each

# The weights are the log odds of x = 1 where y = 0 and where y = 1, and log gamma.
LOWEST, HIGHEST = np.array([-16.0, -14.0, -2.0]), np.array([14.0, 16.0, 3.0])
PENALTY_GRADIENT = 10.0 * np.array([[1, -1, 0], [-1, 1, 0], [0, 0, 2]])
SWEEPS = 100
SETTLED = 1e-5  # mean change per unit in a sweep
CUTS = 80
PRECISION = 2e-3  # of log gamma
MOST_UTTERANCES = 60


def gamma_mean_field(ideals: Any, masks: Any) -> float:
    """Pooled over two lists of binary (channels, frames) masks, or of one pair. NaN where `gamma` is."""
    pairs = binary_pairs(ideals, masks)
    if len({len(ideal) for ideal, _ in pairs}) > 1:
        raise InputError("The masks differ in their number of channels. Pool masks of one grid only.")
    channels, frames = min(ideal.shape for ideal, _ in pairs)
    ideals, masks = ([mask[:, :frames] for mask in side] for side in zip(*pairs, strict=True))
    if math.isnan(clustering(ideals, masks).gamma):
        return math.nan

    board = Chequerboard(channels, frames)
    ys = [board.signs(ideal) for ideal in ideals]
    observed = sum(_statistics(y, board.signs(x), board.margin) for y, x in zip(ys, masks, strict=True))

    def gradient(weights: Floats) -> Floats:
        halves = (weights / 2).astype(np.float32)
        expected = sum(_statistics(y, _settle(y, halves, board.margin), board.margin) for y in ys)
        return expected - observed + PENALTY_GRADIENT @ weights

    return math.exp(_minimum(gradient)[2])


def _minimum(gradient: Callable[[Floats], Floats]) -> Floats:
    """Bisection in three dimensions: cut away the uphill side of the region, through its centre.

    It needs only the gradient's direction, so it passes kinks at which a line search stalls.
    """
    from scipy.spatial import HalfspaceIntersection

    walls = np.vstack([np.c_[-np.eye(3), LOWEST], np.c_[np.eye(3), -HIGHEST]])
    corners = np.array(list(itertools.product(*zip(LOWEST, HIGHEST, strict=True))))
    for _ in range(CUTS):
        centre = corners.mean(axis=0)
        uphill = gradient(centre)
        walls = np.vstack([walls, np.append(uphill, -uphill @ centre) / np.linalg.norm(uphill)])
        inside = (centre + corners[np.argmin(corners @ uphill)]) / 2
        corners = HalfspaceIntersection(walls, inside).intersections
        if np.ptp(corners[:, 2]) < PRECISION:
            break
    return corners.mean(axis=0)


def _statistics(ideal: Floats, signs: Floats, margin: int) -> Floats:
    """Up to constants: the units kept where y = 0 and where y = 1, and the pairs of equal neighbours."""
    own = signs[0, margin:-margin]
    agreement = sum(own @ side[: len(own)] for side in neighbours(signs, 0, margin))
    total, contrast = signs.sum(), np.vdot(signs, ideal)
    return np.array([(total - contrast) / 2, (total + contrast) / 2, agreement], float) / 2


@kernel
def _settle(ideal: Floats, halves: Floats, margin: int) -> Floats:
    """Each unit's expected sign, by coordinate ascent. `halves` holds half of each weight."""
    means = np.empty_like(ideal)
    means[:] = 0
    count = ideal.shape[1] - 2 * margin
    where_zero, where_one = halves[0], halves[1]
    for sweep in range(1 + SWEEPS):
        # The start is what each unit would be without neighbours.
        coupling = halves[2] if sweep else np.float32(0)
        moved = np.float32(0)
        for colour in range(2):
            own, y = means[colour, margin:], ideal[colour, margin:]
            above, left, right, below = neighbours(means, colour, margin)
            for i in range(count):
                field = where_one if y[i] > 0 else where_zero
                mean = abs(y[i]) * _tanh(field + coupling * (above[i] + left[i] + right[i] + below[i]))
                moved += abs(mean - own[i])
                own[i] = mean
        if sweep and moved < SETTLED * ideal.size:
            break
    return means


@kernel
def _tanh(x: np.float32) -> np.float32:
    """To 1e-6, from a Padé approximant at x / 2. The library's tanh would stop the loop from vectorising."""
    half = min(max(x, np.float32(-8)), np.float32(8)) / np.float32(2)
    square = half * half
    top = half * (np.float32(10395) + square * (np.float32(1260) + square * np.float32(21)))
    bottom = np.float32(10395) + square * (np.float32(4725) + square * (np.float32(210) + square))
    return np.float32(2) * top * bottom / (top * top + bottom * bottom)


def _summarise(taken: Sequence[Components]) -> dict[str, float]:
    ideals, masks = ([each[side] for each in taken if each] for side in ("ideal", "mask"))
    return {"gamma_mean_field": gamma_mean_field(ideals, masks)}


MEAN_FIELD = Measure(
    "gamma_mean_field",
    (
        gamma_metric(
            "gamma_mean_field", "Mean-field gamma", "The biased estimate of gamma that papers report."
        ),
    ),
    each(lambda seen: {"ideal": seen.ideal, "mask": seen.mask} if seen.position < MOST_UTTERANCES else {}),
    reads="mask",
    summarise=_summarise,
    optional=True,
)
