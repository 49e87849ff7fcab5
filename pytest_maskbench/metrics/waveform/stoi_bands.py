"""The front end of STOI and ESTOI: from a waveform to one-third-octave band envelopes, without the pauses.

The framing is pystoi's, which leaves out a frame that ends on the last sample.
"""

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.compiled import Precision, kernel
from pytest_maskbench.metrics.waveform.stoi_constants import DYNAMIC_RANGE_DB, HOP, window_halves
from pytest_maskbench.metrics.waveform.stoi_resampling import resample
from pytest_maskbench.metrics.waveform.stoi_spectra import BATCH, band_magnitudes


def half_frames(samples: Floats, rate: int, dtype: Precision) -> Floats:
    """The resampled waveform in rows of half a frame: frame i is rows i and i + 1."""
    resampled = resample(samples, rate, dtype)
    return resampled[: (len(resampled) - 1) // HOP * HOP].reshape(-1, HOP)


def speech_frames(halves: Floats) -> Ints:
    """Indices of the frames within 40 dB of the loudest."""
    energies, kept = np.empty(len(halves)), np.empty(len(halves), np.int32)
    return kept[: _find_speech(halves, window_halves(halves.dtype), energies, kept)]


def band_envelopes(halves: Floats, kept: Ints) -> Floats:
    """Band magnitudes, (15, len(kept) - 1), of the waveform that the kept frames overlap-add to."""
    joined = np.empty((len(kept) + BATCH, HOP), halves.dtype)
    joined[len(kept) :] = 0
    _overlap_add(halves, np.array(kept, np.int32), window_halves(halves.dtype), joined)
    return band_magnitudes(joined, len(kept) - 1)


@kernel
def _find_speech(halves: Floats, window: Floats, energies: Floats, kept: Ints) -> int:
    """Writes the indices to the start of `kept`, and returns their number."""
    loudest = 0.0
    for m in range(len(halves) - 1):
        energy = halves.dtype.type(0)
        for t in range(halves.shape[1]):
            early, late = halves[m, t] * window[0, t], halves[m + 1, t] * window[1, t]
            energy += early * early + late * late
        energies[m] = energy
        loudest = max(loudest, energies[m])
    count = 0
    for m in range(len(halves) - 1):
        if energies[m] > loudest * 10 ** (-DYNAMIC_RANGE_DB / 10):
            kept[count] = m
            count += 1
    return count


@kernel
def _overlap_add(halves: Floats, kept: Ints, window: Floats, joined: Floats) -> None:
    for m in range(len(kept)):
        begins, ends = kept[m], kept[m - 1] + 1
        for t in range(halves.shape[1]):
            joined[m, t] = halves[begins, t] * window[0, t]
            if m > 0:
                joined[m, t] += halves[ends, t] * window[1, t]
