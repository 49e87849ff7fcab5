"""From a study's points to its correlations and tallies, by the code of `maskbench listeners`."""

from collections import Counter
from itertools import combinations

from benchmarks.listeners.points import Points
from pytest_maskbench.board.listening import correlations, disputes
from pytest_maskbench.metrics.listeners.studies import Outcome, Study, Tally
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.systems.system import UNPROCESSED


def judge(study: Study, points: Points) -> Outcome:
    found = {name: correlations(values, points.scores) for name, values in points.values.items()}
    ours = [name for name in CATALOG if name in points.values]
    return Outcome(
        study=study,
        points=len(points.scores),
        models={name: model for name, model in points.models.items() if model},
        pearson={name: round(pearson, 4) for name, (pearson, _) in found.items()},
        kendall={name: round(kendall, 4) for name, (_, kendall) in found.items()},
        tallies=[tally for pair in combinations(ours, 2) for tally in _tallies(points, *pair)],
    )


def _tallies(points: Points, first: str, second: str) -> list[Tally]:
    # By the metric that prefers the unprocessed mixture, if either does, and the one that listeners follow.
    wins: Counter[tuple[str | None, str]] = Counter()
    for dispute in disputes(points.values[first], points.values[second], points.scores):
        preferred = {dispute.preferred_by_first[0]: first, dispute.preferred_by_second[0]: second}
        wins[preferred.get(UNPROCESSED), first if dispute.first_is_right else second] += 1
    return [
        Tally(wins={name: wins[doubter, name] for name in (first, second)}, prefers_unprocessed=doubter)
        for doubter in (None, first, second)
        if wins[doubter, first] or wins[doubter, second]
    ]
