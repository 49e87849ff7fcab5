"""The study's figures as text. Tables are Markdown, as in docs/listeners.md."""

from collections.abc import Iterable

import numpy as np

from benchmarks.listeners.markdown import markdown
from benchmarks.listeners.predictor.measurements import SNRS, Table, percentages
from benchmarks.listeners.predictor.models import Model, rmse
from benchmarks.listeners.predictor.validation import EXPERIMENTS, Procedure, Validation, error
from benchmarks.listeners.studies.kressner2015 import (
    CLOSING_EXAMPLE,
    IDEAL,
    SCORES,
    UNPROCESSED,
    Errors,
    Score,
)
from pytest_maskbench.board.listening import disputes

MASKED = [score for score in SCORES if score.errors != UNPROCESSED]
# The conditions over which the paper correlates H-FA with listeners.
AT_GAMMA_2 = [score for score in MASKED if score.experiment < 3 and score.errors.gamma == 2]
CLEAR_GAP = 5  # points: about the held-out error
CONTRASTS = {
    "alpha 0.2, gamma 1 to 2.5": (Errors(0.2, 0, 1), Errors(0.2, 0, 2.5)),
    "beta 0.6, gamma 1 to 2.5": (Errors(0, 0.6, 1), Errors(0, 0.6, 2.5)),
    "closing example": tuple(CLOSING_EXAMPLE),
}


def replication(table: Table) -> str:
    def row(name: str) -> list[str]:
        def values(conditions: Iterable[Errors]) -> list[float]:
            return [percentages(table, errors)[name] for errors in conditions]

        residuals = np.subtract(values(s.errors for s in MASKED), [s.words for s in MASKED])
        r = np.corrcoef(values(s.errors for s in AT_GAMMA_2), [s.words for s in AT_GAMMA_2])[0, 1]
        pairs = (" to ".join(f"{value:.0f}" for value in values(pair)) for pair in CONTRASTS.values())
        return [name, *pairs, f"{r:.3f}", f"{residuals.mean():+.1f}", f"{rmse(residuals):.1f}"]

    heard = {score.errors: score.words for score in SCORES} | CLOSING_EXAMPLE
    listeners = [" to ".join(f"{heard[errors]:.0f}" for errors in pair) for pair in CONTRASTS.values()]
    rows = [["Listeners", *listeners, "", "", ""], *map(row, percentages(table, UNPROCESSED))]
    return markdown(["", *CONTRASTS, "r at gamma 2", "bias", "RMSE"], rows)


def held_out(validation: Validation, procedures: Iterable[Procedure]) -> str:
    rows = []
    for procedure in procedures:
        predictions = validation.held_out(validation.folds(procedure))
        errors = [error(predictions), *(error(predictions, [e]) for e in EXPERIMENTS)]
        rows.append([procedure.name, str(len(procedure.forms)), *(f"{value:.1f}" for value in errors)])
    return markdown(["procedure", "forms", "held-out RMSE", *(f"exp. {e}" for e in EXPERIMENTS)], rows)


def choices(folds: dict[int, Model], model: Model) -> str:
    models = {f"without experiment {e}": fold for e, fold in folds.items()} | {"on all: the constants": model}
    rows = [
        [name, str(m.form), f"{m.ceiling / 100:.3f}", ", ".join(f"{weight:.2f}" for weight in m.weights)]
        for name, m in models.items()
    ]
    return markdown(["chosen and fitted", "form", "ceiling", "intercept and weights"], rows)


def behaviour(table: Table) -> str:
    cases = {name: table[name] for name in ("noise", *SNRS)} | {"ideal mask": table[IDEAL]}
    cases |= {"clean": table["clean"], "-5 dB, pre-emphasised": table["tilted"]}
    return markdown(list(cases), [[f"{case['predicted_words'].mean():.2f}" for case in cases.values()]])


def sides(table: Table, predictions: dict[Score, float]) -> str:
    """Over the pairs of masks that H-FA and STOI order oppositely, how often each measure is right."""
    hit_minus_fa = {s: round(1 - s.errors.alpha - s.errors.beta, 2) for s in MASKED}  # so that ties are exact
    measures = {
        "H-FA": hit_minus_fa,
        "STOI": {s: table[s.errors]["stoi"].mean() for s in MASKED},
        "predicted_words, held out": predictions,
    }
    # Every mask was heard in one condition.
    columns = hit_minus_fa, measures["STOI"], {s: s.words for s in MASKED}
    found = disputes(*({(s, ""): value for s, value in column.items()} for column in columns))
    masks = ((dispute.preferred_by_first[0], dispute.preferred_by_second[0]) for dispute in found)
    pairs = [sorted(pair, key=lambda s: -s.words) for pair in masks]
    clear = [(a, b) for a, b in pairs if abs(predictions[a] - predictions[b]) >= CLEAR_GAP]
    rows = [
        [name, str(len(some)), *(str(sum(m[a] > m[b] for a, b in some)) for m in measures.values())]
        for name, some in {"all": pairs, f"predicted {CLEAR_GAP} points or more apart": clear}.items()
    ]
    return markdown(["pairs", "count", *measures], rows)
