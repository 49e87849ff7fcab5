"""Levels, and mixing at an exact signal-to-noise ratio."""

from functools import cache

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.errors import InputError

RUMBLE_HZ = 50
PEAK = 0.99


def rms(samples: Floats) -> float:
    wide = np.asarray(samples, np.float64)
    return float(np.sqrt(wide @ wide / len(wide)))


@cache
def _rumble_filter(rate: int) -> Floats:
    from scipy.signal import butter

    return butter(4, RUMBLE_HZ, "highpass", fs=rate, output="sos")


def remove_rumble(samples: Floats, rate: int) -> Floats:
    """A zero-phase high-pass at 50 Hz: what lies below is inaudible, but would count in the SNR."""
    from scipy.signal import sosfiltfilt

    return sosfiltfilt(_rumble_filter(rate), samples).astype(np.float32)


def gain_to_level(samples: Floats, level_dbfs: float) -> float:
    """The gain that gives this RMS level, or less if a peak would otherwise reach full scale."""
    return min(10 ** (level_dbfs / 20) / rms(samples), PEAK / float(max(samples.max(), -samples.min())))


def at_level(samples: Floats, level_dbfs: float) -> Floats:
    return (samples * gain_to_level(samples, level_dbfs)).astype(np.float32)


def at_snr(speech: Floats, noise: Floats, snr_db: float) -> Floats:
    """The noise, scaled so that the SNR over the whole utterance is `snr_db`."""
    if not noise.any():
        raise InputError("The noise is silent, so no gain gives the SNR.")
    return (noise * (rms(speech) / rms(noise) * 10 ** (-snr_db / 20))).astype(np.float32, copy=False)
