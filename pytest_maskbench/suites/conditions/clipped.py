"""An overdriven input."""

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.suites.conditions.step import channel

# Of the RMS level. The peak would let one click decide.
CEILING = 2


def _clip(samples: Floats, _rate: int) -> Floats:
    limit = CEILING * rms(samples)
    return np.clip(samples, -limit, limit)


CLIPPED = channel("clipped", _clip)
