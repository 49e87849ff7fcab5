"""The ideal mask at one SNR, from the noise as it was analysed at another."""

import numpy as np

from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.metrics.mask.agreement import energy_ratio

# Twice the most that rounding was seen to move a unit's energy: by this share, and by more in a unit
# whose amplitude is far below that of its frame's loudest.
ROUNDING, ROUNDING_OF_LOUDEST = 2e-5, 6e-7


def rescaled_ideal_mask(
    speech_energy: Floats, noise_energy: Floats, noise_gain: float, criterion_db: float
) -> Bools | None:
    """None if a unit is so near the criterion that analysing the scaled noise might decide otherwise."""
    limit = noise_energy * np.float32(noise_gain**2 * energy_ratio(criterion_db))
    doubt = ROUNDING * limit + ROUNDING_OF_LOUDEST * np.sqrt(limit) * np.sqrt(limit.max(axis=0))
    lead = speech_energy - limit
    return None if (np.abs(lead) < doubt).any() else lead > 0
