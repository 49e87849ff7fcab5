"""How strongly a mask's errors cluster: gamma, in the model of Kressner and Rozell (2015).

Given the ideal mask y, a mask x has a probability proportional to a weight for each unit, which depends on
its x and y, times gamma for each pair of four-connected neighbours with equal x. At gamma = 1 the errors
are independent. `gamma_time` and `gamma_frequency` come from a second fit, with a factor for each direction.

The estimate is the maximum of the pseudo-likelihood: a logistic regression of x on y and on the sum of the
neighbours' signs, whose slope is log gamma. A class of y in which x never varies, as when only one kind of
error occurs, is left out of the fit, but its units still count as neighbours.

Gamma is NaN for a mask with under one error in 10,000 units, for one that is over 99% ones or zeros, and
where the neighbours predict x perfectly, so that no finite value fits best. It depends on the grid, and it
describes a mask without ranking it.
"""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from pytest_maskbench.arrays import Floats, Ints, as_array
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.mask.agreement import binary_pair, binary_pairs
from pytest_maskbench.metrics.measure import Measure, each

COUNTS_SHAPE = (2, 2, 5, 5)
NEARLY_CONSTANT = 0.01
NEARLY_IDEAL = 1e-4  # a soft mask's threshold is found on a sample, which alone can make this share of errors
NEWTON_STEPS = 40
LONGEST_STEP = 1.0
CONVERGED = 1e-7
RIDGE = 1e-9  # keeps every Newton step defined, without moving the maximum
LEAST_INFORMATION = 1e-4  # with less, in some direction, the likelihood has a plateau and no maximum

Value = TypeVar("Value", float, Floats)


@dataclass(frozen=True)
class Clustering(Generic[Value]):
    gamma: Value
    gamma_time: Value
    gamma_frequency: Value


def clustering(ideal: Any, mask: Any) -> Clustering[float]:
    """Gamma of a binary (channels, frames) mask, or pooled over two lists of masks. NaN where undefined."""
    fit = fit_clustering(sum(neighbour_counts(*pair) for pair in binary_pairs(ideal, mask)))
    return Clustering(float(fit.gamma), float(fit.gamma_time), float(fit.gamma_frequency))


def neighbour_counts(ideal: Any, mask: Any) -> Ints:
    """All that the fit needs of one utterance. Tables add over utterances.

    Entry [y, x, 2 + t, 2 + f] counts the units whose neighbours' signs sum to t in time and f in frequency.
    A kept neighbour is +1, a dropped one -1, and one beyond the edge 0.
    """
    ideal, mask = binary_pair(ideal, mask)
    kept = mask.astype(np.int8)
    signs = 2 * kept - 1
    cell = 50 * ideal.astype(np.int8) + 25 * kept + 12
    cell[:, 1:] += 5 * signs[:, :-1]
    cell[:, :-1] += 5 * signs[:, 1:]
    cell[1:] += signs[:-1]
    cell[:-1] += signs[1:]
    return np.bincount(cell.ravel("K"), minlength=100).reshape(COUNTS_SHAPE)


def fit_clustering(counts: Any) -> Clustering[Floats]:
    """Fit every table in an array of shape (..., 2, 2, 5, 5). Each field has the leading shape."""
    counts = as_array(counts, "counts")
    if counts.shape[-4:] != COUNTS_SHAPE:
        raise InputError(f"counts has shape {counts.shape}, expected tables from neighbour_counts.")
    tables = counts.reshape(-1, 2, 2, 25).astype(float)
    totals = tables.sum(axis=3)
    varies = totals.min(axis=2) > 0
    units = totals.sum(axis=(1, 2))
    balanced = totals.sum(axis=1).min(axis=1) >= NEARLY_CONSTANT * units
    errs = totals[:, 0, 1] + totals[:, 1, 0] >= NEARLY_IDEAL * units
    tables *= (varies & (balanced & errs)[:, None])[:, :, None, None]

    in_time, in_frequency = np.indices((5, 5)).reshape(2, 25) - 2.0
    (together,) = _slopes(tables, np.stack([in_time + in_frequency]))
    time, frequency = _slopes(tables, np.stack([in_time, in_frequency]))
    return Clustering(*(np.exp(slope).reshape(counts.shape[:-4]) for slope in (together, time, frequency)))


def _slopes(tables: Floats, predictors: Floats) -> Floats:
    """Logistic regressions by Newton's method, all tables at once, with an intercept for each class."""
    design = np.vstack([np.repeat(np.eye(2), 25, axis=1), np.tile(predictors, 2)])
    size = len(design)
    products = (design[:, None] * design).reshape(size * size, 50).T
    kept, units = tables[:, :, 1].reshape(-1, 50), tables.sum(axis=2).reshape(-1, 50)
    # The intercept of a class that was left out has no data: hold it where it is.
    held = np.pad(~tables.any(axis=(2, 3)), ((0, 0), (0, len(predictors))))
    anchor = (held + RIDGE)[:, :, None] * np.eye(size)

    weights = np.zeros((len(tables), size))
    slopes = np.full((len(tables), len(predictors)), np.nan)
    active = np.flatnonzero(units.any(axis=1))
    for _ in range(NEWTON_STEPS):
        if not active.size:
            break
        chance = 1 / (1 + np.exp(-weights[active] @ design))
        expected = units[active] * chance
        information = ((expected * (1 - chance)) @ products).reshape(-1, size, size) + anchor[active]
        step = np.linalg.solve(information, ((kept[active] - expected) @ design.T)[:, :, None])[:, :, 0]
        length = np.abs(step).max(axis=1)
        weights[active] += step / np.maximum(length / LONGEST_STEP, 1)[:, None]
        done = length < CONVERGED
        found = active[done][np.linalg.eigvalsh(information[done])[:, 0] > LEAST_INFORMATION]
        slopes[found] = weights[found, 2:]
        active = active[~done]
    return slopes.T


def gamma_metric(name: str, label: str, meaning: str, **rest: Any) -> Metric:
    declared = {"direction": "none", "unit": "ratio", "highest": None, "version": 2, **rest}
    return Metric(name=name, label=label, meaning=meaning, needs="ideal_mask", **declared)


GAMMA = Measure(
    "gamma",
    (
        gamma_metric(
            "gamma",
            "Gamma",
            "How much the mask's errors cluster; 1 is unstructured.",
            prominent=True,
            explains=True,
        ),
        gamma_metric("gamma_time", "Gamma in time", "Clustering between neighbouring frames."),
        gamma_metric("gamma_frequency", "Gamma in frequency", "Clustering between neighbouring channels."),
    ),
    each(lambda seen: {"gamma": neighbour_counts(seen.ideal, seen.mask)}),
    reads="mask",
    fit=lambda counts: vars(fit_clustering(counts["gamma"])),
)
