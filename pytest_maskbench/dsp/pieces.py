"""Cutting a long recording where it is quietest, for measures that take only so much at once."""

from itertools import pairwise

import numpy as np

from pytest_maskbench.arrays import Floats

PAUSE_SECONDS = 0.2


def pieces(samples: Floats, rate: int, longest_seconds: float) -> list[slice]:
    """Slices that cover the samples. If there are several, each has at least a third of the longest."""
    longest, half = round(longest_seconds * rate), round(PAUSE_SECONDS * rate / 2)
    cuts = [0]
    while len(samples) - cuts[-1] > longest:
        first, last = cuts[-1] + longest * 2 // 3, min(cuts[-1] + longest, len(samples) - longest // 3)
        energy = np.cumsum(np.square(samples[first - half : last + half + 1], dtype=np.float64))
        cuts.append(first + int(np.argmin(energy[2 * half :] - energy[: -2 * half])))
    return [slice(*ends) for ends in pairwise([*cuts, len(samples)])]
