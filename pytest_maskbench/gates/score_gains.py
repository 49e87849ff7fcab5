"""What each test recording and each enrolled model gained between two sets of scores on the same trials.

An error rate has too few errors to show a system's randomness, so the scores themselves are used. No gain
depends on their offset or their scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, Trials
from pytest_maskbench.gates.reseeding import are_broken, p_of_loss

CHANCE = 0.5
# A seed moves no unit's scores this many times as far as the median unit's.
UNEVEN = 3


@dataclass(frozen=True)
class Side:
    """The recordings, or the models, that have trials."""

    units: Ints
    separation: Floats
    """Each one's share of the gain in d', the distance of the targets from the impostors."""
    ordering: Floats
    """The fall in its error: the share of its target-impostor pairs that are in the wrong order."""
    movement: Floats
    """How far its scores moved, either way."""

    def broken(self, least: float) -> Bools:
        """Where errors are rare, noise too can give one unit alone some. But it moves the others' scores."""
        return are_broken(self.ordering, least) & (self.movement > UNEVEN * np.median(self.movement))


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
    old, new = (_standardised(scores.astype(float), target) for scores in (before, after))
    separation = weights * _separation_gains(old, new, target)
    # Not standardised, or the scores that broke would move all the others.
    moves = after - before - np.median(after - before)
    misordered = [weights * _misordered(scores, target) for scores in (before, after)]

    def side(of_trial: Ints) -> Side:
        units, place = np.unique(of_trial, return_inverse=True)
        # Worse than chance is luck. Otherwise mending a model that gave one constant could count as a loss.
        errors = np.minimum([np.bincount(place, e) / np.bincount(place, weights) for e in misordered], CHANCE)
        movement = np.sqrt(np.bincount(place, moves**2) / np.bincount(place)) / (before.std() or 1)
        return Side(units, np.bincount(place, separation).astype(float), errors[0] - errors[1], movement)

    return ScoreGains(side(trials.test), side(trials.model))


def mean_gains(conditions: Sequence[ScoreGains]) -> ScoreGains:
    def mean(sides: list[Side]) -> Side:
        return Side(sides[0].units, *np.mean([(s.separation, s.ordering, s.movement) for s in sides], axis=0))

    return ScoreGains(
        mean([each.recordings for each in conditions]), mean([each.models for each in conditions])
    )


def _separation_gains(old: Floats, new: Floats, target: Bools) -> Floats:
    """Each trial's influence on the gain in d'. Impostors have theirs through their mean and deviation."""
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
