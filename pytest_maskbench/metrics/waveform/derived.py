"""The binary mask that a waveform implies, so that any two systems can be compared on H-FA and gamma.

A unit's gain is its output energy over its mixture energy, relative to the 95th percentile of that ratio
over the utterance, so the output's level does not matter. The unit is kept if its gain exceeds c / (1 + c):
the share of the mixture that is speech at the local criterion c. Remove any delay first.

Resynthesis smooths isolated errors, so measures of a derived mask are not comparable with those of a native
one. A spectral tilt reads as masking, and a mask that keeps under 5% of the units is inflated.
"""

from typing import Any

import numpy as np

from pytest_maskbench.arrays import Bools
from pytest_maskbench.metrics.mask.agreement import energy_pair, energy_ratio

FULL_GAIN_PERCENTILE = 95
SILENT = 1e-12  # of the loudest unit: below this, a ratio of energies is one of rounding errors


def derived_mask(output_energy: Any, mixture_energy: Any, criterion_db: float) -> Bools:
    """The units that the output kept. A silent output keeps none; the mixture itself keeps all."""
    output, mixture = energy_pair(output_energy=output_energy, mixture_energy=mixture_energy)
    criterion = energy_ratio(criterion_db)
    sounding = mixture > SILENT * mixture.max()
    with np.errstate(all="ignore"):
        gain = output / mixture
    measured = gain[sounding]
    if not measured.any():
        return np.zeros(gain.shape, bool)
    rank = round(FULL_GAIN_PERCENTILE / 100 * (len(measured) - 1))
    full_gain = np.partition(measured, rank)[rank]
    # Where the mixture is silent, nothing was taken away.
    return (gain > full_gain * criterion / (1 + criterion)) | ~sounding
