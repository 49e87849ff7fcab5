"""How well each metric predicts a listening test, and whom the listeners side with where two disagree."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit
from scipy.stats import kendalltau

from pytest_maskbench.arrays import Floats
from pytest_maskbench.board.differences import RELATIVE_RESOLUTION
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Metric

# The logistic has three free numbers.
FEWEST_POINTS = 5
Point = tuple[str, str]
"""A system and a condition."""
Values = Mapping[Point, float]
"""A metric's values, with the sign that makes higher better; or the listeners' scores."""


@dataclass(frozen=True)
class Misorder:
    condition: str
    listeners_prefer: str
    metric_prefers: str
    score_gap: float
    metric_gap: float


@dataclass(frozen=True)
class Validity:
    metric: Metric
    values: Values
    rmse: float
    """After a logistic fit to these same points, in the units of the scores."""
    pearson: float
    """Of the metric itself. This and `kendall` are positive where it agrees with the listeners."""
    kendall: float
    pairs: int
    misordered: list[Misorder]
    """Among the `pairs` of systems heard in one condition, the widest gap in score first."""
    tied: int
    """Among the same pairs, those that the metric does not order at all."""


@dataclass(frozen=True)
class Dispute:
    """Two points in one condition, which two metrics order oppositely."""

    preferred_by_first: Point
    preferred_by_second: Point
    first_is_right: bool


def mean_scores(scoring: Scoring, rows: Iterable[tuple[str, str, float]]) -> dict[Point, float]:
    """Several rows for one system and condition, such as one for each listener, are averaged."""
    scores = defaultdict(list)
    for system, condition, score in rows:
        system = _spelt_as(system, list(scoring.systems), "system")
        conditions = scoring.conditions(scoring.systems[system].task)
        scores[system, _spelt_as(condition, conditions, "condition")].append(score)
    means = {point: float(np.mean(scores[point])) for point in sorted(scores)}
    if min(means.values(), default=0) < 0:
        raise DataError("A listening score is negative. Give scores from 0 up, where higher is better.")
    return means


def _spelt_as(name: str, known: Sequence[str], what: str) -> str:
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if len(matches) != 1:
        raise DataError(
            f"The scores name the {what} {name!r}, which the results lack. {suggestion(name, known)}"
        )
    return matches[0]


def validities(scoring: Scoring, scores: Mapping[Point, float]) -> list[Validity]:
    """The best predictor first."""
    found = []
    for metric in (
        metric for metric in scoring.results.metrics.values() if metric.sign and not metric.of_system
    ):
        values = {p: metric.sign * e.value for p in scores if (e := scoring.of(*p).get(metric.name))}
        x, y = _columns(values, scores)
        if len(x) < FEWEST_POINTS or not _gap(x.max(), x.min()) or not np.ptp(y):
            continue
        gaps = {(a, b): _gap(values[a], values[b]) for a, b in _pairs(values, scores)}
        wrong = [
            Misorder(a[1], a[0], b[0], scores[a] - scores[b], -gap) for (a, b), gap in gaps.items() if gap < 0
        ]
        wrong.sort(key=lambda misorder: -misorder.score_gap)
        fit, tied = (_logistic_rmse(x, y), *correlations(values, scores)), list(gaps.values()).count(0)
        found.append(Validity(metric, values, *fit, len(gaps), wrong, tied))
    if not found:
        raise DataError(
            f"No metric has {FEWEST_POINTS} or more different results among the systems and conditions that "
            "were scored, which a logistic fit needs."
        )
    return sorted(found, key=lambda validity: (-len(validity.values), validity.rmse))


def correlations(values: Values, scores: Values) -> tuple[float, float]:
    """Pearson's r and Kendall's tau-b."""
    x, y = _columns(values, scores)
    return float(np.corrcoef(x, y)[0, 1]), float(kendalltau(x, y).statistic)


def disputes(first: Values, second: Values, scores: Values) -> list[Dispute]:
    found = []
    for better, worse in _pairs([point for point in first if point in second], scores):
        on_first, on_second = (_gap(values[better], values[worse]) for values in (first, second))
        if on_first * on_second < 0:
            found.append(Dispute(better, worse, True) if on_first > 0 else Dispute(worse, better, False))
    return found


def _pairs(points: Iterable[Point], scores: Values) -> list[tuple[Point, Point]]:
    """Those in one condition that the listeners told apart, with the one that they prefer first."""
    return [
        (a, b) if scores[a] > scores[b] else (b, a)
        for a, b in combinations(points, 2)
        if a[1] == b[1] and _gap(scores[a], scores[b])
    ]


def _gap(first: float, second: float) -> float:
    """Zero only for rounding. A metric that is wrong by less than its resolution is still wrong."""
    return 0.0 if math.isclose(first, second, rel_tol=RELATIVE_RESOLUTION) else first - second


def _columns(values: Values, scores: Values) -> tuple[Floats, Floats]:
    return np.array(list(values.values())), np.array([scores[point] for point in values])


def _logistic_rmse(x: Floats, y: Floats) -> float:
    """For ceiling / (1 + exp(-slope x - offset)), which never falls as the metric improves."""
    z, top = (x - x.mean()) / x.std(), y.max()
    fits = (
        least_squares(
            lambda w: w[0] * expit(w[1] * z + w[2]) - y / top,
            [1.1, slope, 0],
            bounds=([0, 0, -np.inf], np.inf),
        )
        for slope in (0.3, 1, 4)
    )
    return float(top * min(np.sqrt(np.mean(fit.fun**2)) for fit in fits))
