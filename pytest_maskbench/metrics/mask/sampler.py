"""Masks with chosen error rates and clustering, drawn from the model of Kressner and Rozell (2015).

A draw is 100 Gibbs sweeps from the ideal mask. The model's unit weights A and B equal the false-alarm rate
alpha and the miss rate beta only at gamma = 1, so they are tuned, on fixed random numbers, until the
realised rates are within 0.01 of those asked for.
"""

import math
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.agreement import as_binary
from pytest_maskbench.metrics.mask.chequerboard import Chequerboard, neighbours

SWEEPS = 100
TOLERANCE = 0.01
AIM = 0.003  # stopping as soon as the tolerance is met would favour the side that the search came from
SEARCHES, DRAWS_PER_SEARCH = 20, 20
LONGEST_STEP = 1.0  # in log odds
CERTAIN = 1e6  # log odds that neither neighbours nor chance can outweigh
SPARE_NOISE = 2**16


def sample_mask(
    ideal: Any, *, alpha: float, beta: float, gamma: float, seed: int | np.random.Generator
) -> Bools:
    """A mask with false-alarm rate `alpha`, miss rate `beta` and clustering `gamma` (1 is none).

    A rate of 0 or 1 is met exactly. A rate is ignored if `ideal` has no unit of its class.
    """
    ideal = as_binary(ideal, "ideal")
    if not (0 <= alpha <= 1 and 0 <= beta <= 1):
        raise InputError(f"alpha is {alpha} and beta is {beta}, expected fractions from 0 to 1.")
    if not 0 < gamma < math.inf:
        raise InputError(f"gamma is {gamma}, expected a positive number; 1 gives independent errors.")
    wanted = np.array([alpha, beta], float)
    sizes = np.array([np.count_nonzero(~ideal), np.count_nonzero(ideal)])
    for name, rate, size in zip(("alpha", "beta"), wanted, sizes, strict=True):
        if abs(round(rate * size) - rate * size) > TOLERANCE * size:
            raise InputError(
                f"{name}={rate:g} cannot be met within {TOLERANCE}: ideal has only {size} units "
                "in which that error can occur. Use a larger mask."
            )

    rng = np.random.default_rng(seed)
    # A start near the answer: clustered errors need odds nearer to even.
    log_odds = _logit(wanted, sizes) / max(gamma, 1) ** 2
    for _ in range(SEARCHES):
        # Whole regions flip at once at high gamma, so one set of random numbers may jump over the target.
        miss, mask, log_odds = _search(_Chain(ideal, gamma, rng), wanted, sizes, log_odds)
        if miss <= TOLERANCE:
            return mask
    raise InputError(
        f"No mask of shape {ideal.shape} came within {TOLERANCE} of alpha={alpha:g} and beta={beta:g} at "
        f"gamma={gamma:g}, where errors come in regions too large. Lower gamma, or use a larger mask."
    )


class _Chain:
    """Gibbs sampling on fixed random numbers, so that a draw depends only on the unit weights."""

    def __init__(self, ideal: Bools, gamma: float, rng: np.random.Generator) -> None:
        self.board = Chequerboard(*ideal.shape)
        self.ideal = self.board.signs(ideal)
        self.gamma = gamma
        # Each half sweep reads its logistic noise from a random place in one pool, which costs far less
        # than drawing it afresh.
        uniform = rng.random(self.ideal.shape[1] + SPARE_NOISE, np.float32).clip(min=2**-25)
        self.noise = np.log(uniform / (1 - uniform))
        self.offsets = rng.choice(SPARE_NOISE, 2 * SWEEPS, replace=False)

    def draw(self, log_odds: Floats) -> tuple[Floats, Ints]:
        """Signs by colour, and the counts of false alarms and misses, for the log odds of A and B."""
        signs = self.ideal.copy()
        weights = np.array([log_odds[0], -log_odds[1], math.log(self.gamma)], np.float32)
        _sweep(signs, self.ideal, weights, self.board.margin, self.noise, self.offsets)
        return signs, np.array([np.count_nonzero(signs > self.ideal), np.count_nonzero(signs < self.ideal)])


def _search(chain: _Chain, wanted: Floats, sizes: Ints, log_odds: Floats) -> tuple[float, Bools, Floats]:
    """Broyden's method on the log odds of the rates. Gives the best draw's miss, mask and weights."""
    free = (wanted > 0) & (wanted < 1) & (sizes > 0)
    log_odds = np.where(free, log_odds, np.where(wanted < 1, -CERTAIN, CERTAIN))
    first_slope = np.eye(2) * max(chain.gamma, 1) ** 2
    slope, step, last_excess = first_slope, np.zeros(2), np.zeros(2)
    best = (math.inf, chain.ideal, log_odds)
    for _ in range(DRAWS_PER_SEARCH):
        signs, errors = chain.draw(log_odds)
        rates = np.where(free, errors / np.maximum(sizes, 1), wanted)
        miss = float(np.abs(rates - wanted).max())
        if miss < best[0]:
            best = (miss, signs, log_odds)
        if miss <= AIM:
            break
        excess = _logit(rates, sizes) - _logit(wanted, sizes)
        if step.any():
            slope = slope + np.outer(excess - last_excess - slope @ step, step) / (step @ step)
            # Each rate rises with its own weight; an estimate that says otherwise is noise.
            if min(slope[0, 0], slope[1, 1], np.linalg.det(slope)) < 0.05:
                slope = first_slope
        step = -np.linalg.solve(slope, excess) * free
        step /= max(np.abs(step).max() / LONGEST_STEP, 1)
        log_odds, last_excess = log_odds + step, excess
    return best[0], chain.board.mask(best[1]), best[2]


def _logit(rates: Floats, sizes: Ints) -> Floats:
    """Log odds, with half a unit added to each side so that they stay finite."""
    return np.log((rates * sizes + 0.5) / ((1 - rates) * sizes + 0.5))


@kernel
def _sweep(signs: Floats, ideal: Floats, weights: Floats, margin: int, noise: Floats, offsets: Ints) -> None:
    """Update the two colours in turn: a unit is kept if its log odds exceed its logistic noise."""
    where_zero, where_one, coupling = weights[0], weights[1], weights[2]
    for turn in range(len(offsets)):
        colour = turn % 2
        own, y, chance = signs[colour, margin:], ideal[colour, margin:], noise[offsets[turn] :]
        above, left, right, below = neighbours(signs, colour, margin)
        for i in range(signs.shape[1] - 2 * margin):
            field = where_one if y[i] > 0 else where_zero
            log_odds = field + coupling * (above[i] + left[i] + right[i] + below[i])
            own[i] = abs(y[i]) if log_odds > chance[i] else -abs(y[i])
