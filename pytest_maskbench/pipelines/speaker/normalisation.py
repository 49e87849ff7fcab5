"""Score normalisation against a cohort, and linear calibration."""

import numpy as np
from scipy.special import expit

from pytest_maskbench.arrays import Floats
from pytest_maskbench.errors import InputError

# The normalisations that take a model's scores on the cohort, and those that take a test recording's.
BY_MODEL, BY_TEST = ("z", "h", "s", "as"), ("t", "s", "as")


def unit_length(vectors: Floats) -> Floats:
    """Along the last axis. Dividing by the peak first keeps the squares from overflowing."""
    vectors = vectors / np.abs(vectors).max(axis=-1, keepdims=True)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cohort_moments(members: Floats, top: int | None = None) -> Floats:
    """Means and standard deviations, (2, ...), over the last axis or its `top` scores. NaN is left out."""
    if top and top < members.shape[-1]:
        members = -np.partition(-members, top - 1, axis=-1)[..., :top]
    if (np.isfinite(members).sum(axis=-1) < 2).any():
        raise InputError("the cohort has fewer than two members. Give the suite more background speakers.")
    if (np.nanmax(members, axis=-1) == np.nanmin(members, axis=-1)).any():
        raise InputError("the cohort's scores are all equal, so they cannot set a scale. Remove norm=.")
    return np.stack([np.nanmean(members, axis=-1), np.nanstd(members, axis=-1)])


def normalised(scores: Floats, *moments: Floats) -> Floats:
    """The mean of the standard scores. A model's moments give Z-norm, a test's T-norm, and both S-norm."""
    return np.mean([(scores - mean) / deviation for mean, deviation in moments], axis=0)


def linear_calibration(targets: Floats, nontargets: Floats) -> tuple[float, float]:
    """The slope and offset that turn scores into log-likelihood ratios with the least Cllr.

    Labels are softened as Platt does, so that classes which do not overlap still give a finite slope.
    """
    from scipy.optimize import minimize

    scores, sizes = np.concatenate([targets, nontargets]), np.array([len(targets), len(nontargets)])
    if targets.mean() <= nontargets.mean() or np.ptp(scores) == 0:
        raise InputError(
            "background speakers score no higher against their own models than against others, so the "
            "scores cannot be calibrated. If they are distances, negate them; if not, give the suite more "
            "background speech."
        )
    centre, scale = scores.mean(), scores.std()
    terms = np.stack([(scores - centre) / scale, np.ones(len(scores))])
    doubt = 1 / (sizes + 2)
    labels, weights = np.repeat([1 - doubt[0], doubt[1]], sizes), np.repeat(1 / sizes, sizes)

    def loss_and_gradient(line: Floats) -> tuple[float, Floats]:
        llr = line @ terms
        return weights @ (np.logaddexp(0, llr) - labels * llr), terms @ (weights * (expit(llr) - labels))

    slope, offset = minimize(loss_and_gradient, np.zeros(2), jac=True, tol=1e-9).x
    return float(slope / scale), float(offset - slope * centre / scale)
