"""Whether another seed could explain what changed between two runs on the same stimuli.

The speakers, the sentences and the noise are the same in both, so they excuse nothing. A system's own
randomness moves every utterance a little, and upwards as often as downwards. So the gains show how large it
is, and a loss far beyond them is no part of it. Throughout, a gain is positive and a loss negative.
"""

import numpy as np
from scipy.special import stdtr

from pytest_maskbench.arrays import Bools, Floats

# A loss counts as noise up to this many times the largest gain, and this many more over the number of units:
# among a few, the largest gain may be small by chance.
LOSS_OVER_GAIN, ALLOWANCE_FOR_FEW = 2, 50
BROKEN_DEVIATIONS = 8


def p_of_loss(gains: Floats) -> float:
    """A one-sided t-test over independent units. Its error leaves out what is too large for noise."""
    if gains.sum() >= 0:
        return 1.0
    if gains.max() <= 0:
        return 0.0
    count = len(gains)
    noise = np.maximum(gains, -(LOSS_OVER_GAIN + ALLOWANCE_FOR_FEW / count) * gains.max())
    return float(stdtr(count - 1, gains.mean() * np.sqrt(count) / noise.std(ddof=1)))


def are_broken(gains: Floats, least: float) -> Bools:
    """Losses that fail whatever the mean does. Noise is taken from the upper half, which they cannot inflate.

    They must also be over `least`. If that is 0, there is no scale on which to call a unit broken.
    """
    median = float(np.median(gains))
    upper = np.maximum(gains - median, 0)
    # Where most units hardly move and a few move far, the largest gain says more than the deviation.
    noise = max(BROKEN_DEVIATIONS * np.sqrt(2 * np.mean(upper**2)), LOSS_OVER_GAIN * upper.max())
    return (min(median, 0) - gains > noise) & (-gains > least) & (least > 0)
