"""What each test recording and each enrolled model gained between two sets of scores on the same trials.

An error rate has too few errors to show a system's randomness, so the scores themselves are used. No measure
here depends on their offset or their scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, Trials
from pytest_maskbench.gates.reseeding import p_of_loss

CHANCE = 0.5


@dataclass(frozen=True)
class Side:
    """The recordings, or the models, that have trials."""

    units: Ints
    separation: Floats
    """Each one's share of the gain in d', the distance of the targets from the impostors."""
    ordering: Floats
    """The fall in its error: the share of its target-impostor pairs that are in the wrong order."""


@dataclass(frozen=True)
class ScoreGains:
    recordings: Side
    models: Side

    def p_of_loss(self, sign: int = 1) -> float:
        """The randomness may be in the tests or in the enrolment, so a loss must stand out from both."""
        sides = (
            [self.recordings, self.models] if len(self.models.units) >= ENOUGH_SPEAKERS else [self.recordings]
        )
        return max(p_of_loss(sign * side.separation) for side in sides)


def score_gains(trials: Trials, before: Floats, after: Floats) -> ScoreGains:
    if trials.wrong_phrase is not None:
        ordinary = ~trials.wrong_phrase
        trials, before, after = trials.select(ordinary), before[ordinary], after[ordinary]
    target = trials.target
    weights = 1 / np.where(target, target.sum(), (~target).sum())
    separation = weights * _separation_gains(before, after, target)
    old, new = (weights * _misordered(scores, target) for scores in (before, after))

    def side(of_trial: Ints) -> Side:
        units, place = np.unique(of_trial, return_inverse=True)
        # Worse than chance is luck. Otherwise mending a model that gave one constant could count as a loss.
        errors = [np.minimum(np.bincount(place, e) / np.bincount(place, weights), CHANCE) for e in (old, new)]
        return Side(units, np.bincount(place, separation), errors[0] - errors[1])

    return ScoreGains(side(trials.test), side(trials.model))


def mean_gains(conditions: Sequence[ScoreGains]) -> ScoreGains:
    def mean(sides: list[Side]) -> Side:
        separation, ordering = np.mean([(side.separation, side.ordering) for side in sides], axis=0)
        return Side(sides[0].units, separation, ordering)

    return ScoreGains(
        mean([each.recordings for each in conditions]), mean([each.models for each in conditions])
    )


def _separation_gains(before: Floats, after: Floats, target: Bools) -> Floats:
    """Each trial's influence on the gain in d'. The impostors have theirs through their mean and deviation."""
    old, new = (_standardised(scores.astype(float), target) for scores in (before, after))
    distance = (old + new)[target].mean() / 2
    return np.where(target, new - old, old - new + distance * (old**2 - new**2) / 2)


def _standardised(scores: Floats, target: Bools) -> Floats:
    impostors = scores[~target]
    return (scores - impostors.mean()) / (impostors.std() or scores.std() or 1)


def _misordered(scores: Floats, target: Bools) -> Floats:
    """For each trial, the share of the other class that is on the wrong side of it. A tie counts half."""

    def share_below(others: Floats) -> Floats:
        ordered = np.sort(others)
        return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (
            2 * len(others)
        )

    return np.where(target, 1 - share_below(scores[~target]), share_below(scores[target]))
