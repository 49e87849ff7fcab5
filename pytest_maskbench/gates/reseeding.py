"""Whether another seed could explain what changed between two runs on the same stimuli.

The speakers, the sentences and the noise are the same in both, so they excuse nothing. A system's own
randomness moves every utterance a little, and upwards as often as downwards. So the gains show how large it
is, and a loss far beyond them is no part of it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.data.trials.model import ENOUGH_SPEAKERS, Trials
from pytest_maskbench.metrics.speaker.detection import Roc

# Losses count as noise up to this many times the largest gain.
LOSS_OVER_GAIN = 2
# An utterance is broken if it lost this many times the tolerance, and this many standard deviations.
BROKEN_TOLERANCES, BROKEN_DEVIATIONS = 20, 8
# No seed moves one recording's scores this many times as far as those of the calmest quarter.
UNEVEN = 10


@dataclass(frozen=True)
class Shifts:
    """What happened to each test utterance. Positive is better."""

    utterances: Ints
    gains: Floats
    p_worse: float
    """One-sided, for a system that was only reseeded; so is the next."""
    p_better: float
    broken: Ints
    """Utterances whose loss is a failure in itself, whatever the mean does."""

    def worst(self, count: int) -> Ints:
        """Places in `utterances`: the broken ones first, and then the largest losses."""
        order = np.lexsort((self.gains, ~np.isin(self.utterances, self.broken)))[:count]
        return order[(self.gains[order] < 0) | np.isin(self.utterances[order], self.broken)]


def shifts_of_values(utterances: Ints, gains: Floats, tolerance: float) -> Shifts:
    """For a metric that is taken on each utterance. NaN is left out."""
    defined = np.isfinite(gains)
    utterances, gains = utterances[defined], gains[defined]
    each = np.arange(len(gains))
    # A user's metric may have no tolerance, and so no scale on which to call an utterance broken.
    broken = _far_below(gains) & (-gains > BROKEN_TOLERANCES * tolerance) & (tolerance > 0)
    return Shifts(utterances, gains, _p_of_loss(gains, each), _p_of_loss(-gains, each), utterances[broken])


def shifts_of_scores(trials: Trials, before: Floats, after: Floats) -> Shifts:
    """For the metrics of trials. Their errors are too few to show the noise, so the scores are used."""
    if trials.wrong_phrase is not None:
        ordinary = ~trials.wrong_phrase
        trials, before, after = trials.select(ordinary), before[ordinary], after[ordinary]
    target = trials.target
    old, new = _margins(before, target), _margins(after, target)
    old_errors, new_errors = _errors(before, target), _errors(after, target)
    lost = _far_below(new - old) & (old - new > abs(np.median(old)) / 2) & (new_errors > old_errors)[target]
    uneven = any(_is_uneven(after - before, side) for side in (trials.test, trials.model))
    units = _units(trials)[target]
    p_worse, p_better = (0.0 if uneven else _p_of_loss(gains, units) for gains in (new - old, old - new))
    gains = np.bincount(trials.test, old_errors - new_errors).astype(float)
    return Shifts(np.arange(len(gains)), gains, p_worse, p_better, np.unique(trials.test[target][lost]))


def _p_of_loss(gains: Floats, units: Ints) -> float:
    """A t-test over the units, whose standard error leaves out what is too large to be noise."""
    total = gains.sum()
    if total >= 0:
        return 1.0
    counts = np.bincount(units)
    noise = np.maximum(gains, -LOSS_OVER_GAIN * gains.max(initial=0))
    sums = np.bincount(units, noise - noise.mean())[counts > 0]
    if len(sums) < 2 or not sums.any():
        return 0.0
    return float(stdtr(len(sums) - 1, total / (sums.std(ddof=1) * np.sqrt(len(sums)))))


def _far_below(gains: Floats) -> Bools:
    """Losses beyond the spread of the upper half, which they cannot themselves inflate."""
    spread = np.sqrt(2 * np.mean(np.maximum(gains - np.median(gains), 0) ** 2))
    return np.minimum(np.median(gains), 0) - gains > BROKEN_DEVIATIONS * spread


def _margins(scores: Floats, target: Bools) -> Floats:
    """How far each target trial lies above the impostors, in their standard deviations."""
    impostors = scores[~target].astype(float)
    return (scores[target] - impostors.mean()) / (impostors.std() or 1)


def _errors(scores: Floats, target: Bools) -> Floats:
    """Each trial's share of the EER."""
    threshold = Roc(scores[target], scores[~target]).at_eer().threshold
    return ((scores >= threshold) != target) / np.where(target, target.sum(), (~target).sum()) / 2


def _is_uneven(moves: Floats, side: Ints) -> bool:
    counts = np.bincount(side)
    sizes = np.sqrt(np.bincount(side, moves.astype(float) ** 2)[counts > 0] / counts[counts > 0])
    # One or two trials can stay put by chance.
    enough = counts[counts > 0] > 2
    return bool(enough.any() and sizes[enough].max() > UNEVEN * np.quantile(sizes[enough], 0.25))


def _units(trials: Trials) -> Ints:
    """Randomness in an enrolment reaches all of that model's trials."""
    return trials.model if len(np.unique(trials.model)) >= ENOUGH_SPEAKERS else trials.test
