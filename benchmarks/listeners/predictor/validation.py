"""Choosing a model on two experiments, and predicting the third. Every procedure that was tried is here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations, product
from typing import Literal, get_args

import numpy as np

from benchmarks.listeners.predictor.candidates import ARTEFACTS, BALANCE, FIRST_POOL, PATTERN, POOL
from benchmarks.listeners.predictor.measurements import Table
from benchmarks.listeners.predictor.models import Curve, Form, Model, fit, rmse
from benchmarks.listeners.studies.kressner2015 import SCORES, UNPROCESSED, Score
from pytest_maskbench.arrays import Floats

EXPERIMENTS = (1, 2, 3)
CURVES: tuple[Curve, ...] = get_args(Curve)


@dataclass(frozen=True)
class Procedure:
    """Forms to choose from: by BIC, or by how well each training experiment predicts the other."""

    name: str
    forms: Sequence[Form]
    criterion: Literal["BIC", "transfer"] = "BIC"


def _any_of(pool: Iterable[str], most: int, curves: Sequence[Curve]) -> list[Form]:
    subsets = (names for size in range(1, most + 1) for names in combinations(pool, size))
    return [Form(names, curve) for names in subsets for curve in curves]


BASELINES = [
    Procedure("H-FA", [Form(("hit_minus_fa",))]),
    Procedure("STOI", [Form(("stoi",))]),
    Procedure("ESTOI", [Form(("estoi",))]),
    Procedure("STOI and log gamma", [Form(("stoi", "log_gamma"))]),
    Procedure("STOI and log derived gamma", [Form(("stoi", "log_gamma_derived"))]),
]
DROPPED = [
    *(
        Procedure(f"Any {most} of {len(FIRST_POOL)}, by {by}", _any_of(FIRST_POOL, most, CURVES), by)
        for by in ("BIC", "transfer")
        for most in (4, 3, 2)
    ),
    *(
        Procedure(f"Any {most} of {len(POOL)}, by BIC", _any_of(POOL, most, ["logistic"]))
        for most in (3, 2, 1)
    ),
]
SHIPPED = Procedure(
    "One for each cause, by BIC",
    [
        Form(tuple(filter(None, names)), curve)
        for names in product(PATTERN, [*BALANCE, None], [*ARTEFACTS, None])
        for curve in CURVES
    ],
)


class Validation:
    def __init__(self, table: Table, scores: Sequence[Score] = SCORES) -> None:
        self._table, self._scores = table, scores
        self._fit = cache(lambda form, experiments: fit(form, table, self._scores_of(experiments)))

    def choose(self, procedure: Procedure, experiments: tuple[int, ...] = EXPERIMENTS) -> Model:
        """The best model that behaves, from the scores of these experiments alone."""
        models: list[Model] = [self._fit(form, experiments) for form in procedure.forms]
        if len(models) == 1:
            return models[0]
        cost = self._bic if procedure.criterion == "BIC" else self._transfer
        return min((m for m in models if m.behaves(self._table)), key=lambda m: cost(m, experiments))

    def folds(self, procedure: Procedure) -> dict[int, Model]:
        """For each experiment, the model that was chosen and fitted without it."""
        return {e: self.choose(procedure, tuple(set(EXPERIMENTS) - {e})) for e in EXPERIMENTS}

    def held_out(self, folds: dict[int, Model]) -> dict[Score, float]:
        """Predictions for the 50 masks. The unprocessed mixture is in every fold, so is never held out."""
        masks = (score for score in self._scores if score.errors != UNPROCESSED)
        return {score: folds[score.experiment].predict(self._table[score.errors]) for score in masks}

    def _scores_of(self, experiments: tuple[int, ...]) -> list[Score]:
        return [score for score in self._scores if score.experiment in experiments]

    def _residuals(self, model: Model, experiments: tuple[int, ...]) -> Floats:
        return model.residuals(self._table, self._scores_of(experiments))

    def _bic(self, model: Model, experiments: tuple[int, ...]) -> float:
        residuals = self._residuals(model, experiments)
        return 2 * len(residuals) * np.log(rmse(residuals)) + (1 + len(model.weights)) * np.log(
            len(residuals)
        )

    def _transfer(self, model: Model, experiments: tuple[int, ...]) -> float:
        pairs = permutations(experiments, 2)
        return rmse(np.concatenate([self._residuals(self._fit(model.form, (a,)), (b,)) for a, b in pairs]))


def error(predictions: dict[Score, float], experiments: Sequence[int] = EXPERIMENTS) -> float:
    """The RMSE, in points."""
    return rmse(np.array([p - s.words for s, p in predictions.items() if s.experiment in experiments]))
