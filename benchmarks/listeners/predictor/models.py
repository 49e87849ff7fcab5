"""Words right as a ceiling times an S-shaped function of a weighted sum of features.

A model predicts each sentence, and its mean over sentences is fitted to the listeners' mean, because that is
how the product's tables use it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from benchmarks.listeners.predictor.candidates import HARMFUL
from benchmarks.listeners.predictor.measurements import SNRS, Table
from benchmarks.listeners.studies.kressner2015 import IDEAL, Score
from pytest_maskbench.arrays import Floats

Curve = Literal["logistic", "Gompertz"]

FIRST_CEILING = 85  # where the search starts: above every score
NEAR_ZERO = 5  # points
NEAR_CEILING = 0.9


class Form(NamedTuple):
    features: tuple[str, ...]
    curve: Curve = "logistic"

    def __str__(self) -> str:
        return f"{self.curve} of {', '.join(self.features)}"


@dataclass(frozen=True)
class Model:
    form: Form
    ceiling: float  # percent
    weights: Floats  # the intercept first

    def predict(self, measures: Mapping[str, Floats]) -> float:
        height, _ = _curve(self.form.curve, _design(self.form, measures) @ self.weights)
        return float(self.ceiling * height.mean())

    def residuals(self, table: Table, scores: Sequence[Score]) -> Floats:
        return np.array([self.predict(table[score.errors]) - score.words for score in scores])

    def behaves(self, table: Table) -> bool:
        """What any predictor must do. No listener's score enters."""
        signs = [-1 if name in HARMFUL else 1 for name in self.form.features]
        return (
            all(np.sign(self.weights[1:]) == signs)
            and self.predict(table["noise"]) < NEAR_ZERO
            and min(self.predict(table["clean"]), self.predict(table[IDEAL])) > NEAR_CEILING * self.ceiling
            and all(low < high for low, high in pairwise(self.predict(table[snr]) for snr in SNRS))
        )


def fit(form: Form, table: Table, scores: Sequence[Score]) -> Model:
    """Least squares on the percentages, with the ceiling at most 100."""
    design = np.array([_design(form, table[score.errors]) for score in scores])
    words = np.array([score.words for score in scores])

    def residuals(numbers: Floats) -> Floats:
        return numbers[0] * _curve(form.curve, design @ numbers[1:])[0].mean(axis=1) - words

    def jacobian(numbers: Floats) -> Floats:
        height, slope = _curve(form.curve, design @ numbers[1:])
        return np.c_[height.mean(axis=1), numbers[0] * (slope[:, None] @ design)[:, 0] / slope.shape[1]]

    start = np.linalg.lstsq(design.mean(axis=1), np.log(words / (FIRST_CEILING - words)))[0]
    free = np.full(len(start), np.inf)
    bounds = np.r_[0, -free], np.r_[100, free]
    numbers = least_squares(
        residuals, np.r_[FIRST_CEILING, start], jacobian, bounds, x_scale="jac", ftol=1e-5, max_nfev=40
    ).x
    return Model(form, numbers[0], numbers[1:])


def rmse(residuals: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(residuals))))


def _design(form: Form, measures: Mapping[str, Floats]) -> Floats:
    columns = [measures[name] for name in form.features]
    return np.array([np.ones_like(columns[0]), *columns]).T


def _curve(curve: Curve, values: Floats) -> tuple[Floats, Floats]:
    """Its height, from 0 to 1, and its slope."""
    if curve == "logistic":
        height = expit(values)
        return height, height * (1 - height)
    decay = np.exp(-values.clip(-30, 30))
    height = np.exp(-decay)
    return height, height * decay
