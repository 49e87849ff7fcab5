"""The delay of a waveform whose phase was made anew, as by a vocoder, from the envelopes of its bands."""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import copy_at_unit_peak

HOP_S, HOPS_IN_FRAME = 0.004, 4
BANDS, BINS_IN_BAND = 16, 4  # of 250 Hz each, from the first bin up
SLOWEST = 31  # frames, or 124 ms: slower changes blur the peak, and all speech has them
COMPRESSION = 0.25  # of energy, so that weak sounds count too
# Unrelated speech correlates by chance, the more so the shorter it is.
ALIKE, CHANCE_IN_ONE_SECOND = 0.3, 0.5


def envelope_delay(references: Sequence[Floats], signal: Floats, rate: int) -> float | None:
    """Seconds by which `signal` follows the reference that it is most like. None if it is like neither."""
    hop = max(1, round(HOP_S * rate))
    if min(map(len, (signal, *references))) < SLOWEST * hop:
        return None
    changes = _changes(signal, hop)
    correlation = max((_correlation(_changes(one, hop), changes) for one in references), key=np.max)
    peak = int(correlation.argmax())
    if correlation[peak] < max(ALIKE, CHANCE_IN_ONE_SECOND / np.sqrt(len(signal) / rate)):
        return None
    before, top, after = correlation.take([peak - 1, peak, peak + 1], mode="wrap")
    lag = peak if peak < len(changes) else peak - len(correlation)
    return float(lag + (after - before) / (2 * (2 * top - before - after))) * hop / rate


def _changes(samples: Floats, hop: int) -> Floats:
    """The quick changes of each band's envelope, of shape (frames, bands) and of unit norm."""
    scaled = np.empty(len(samples), np.float32)
    copy_at_unit_peak(samples, scaled)
    frame = HOPS_IN_FRAME * hop
    frames = sliding_window_view(scaled - scaled.mean(), frame)[::hop] * np.hanning(frame).astype(np.float32)
    energy = np.abs(scipy.fft.rfft(frames)[:, 1 : 1 + BANDS * BINS_IN_BAND]) ** 2
    envelopes = np.add.reduceat(energy, np.arange(0, energy.shape[1], BINS_IN_BAND), axis=1) ** COMPRESSION
    changes = envelopes - uniform_filter1d(envelopes, SLOWEST, axis=0)
    return changes / (np.linalg.norm(changes) or 1)


def _correlation(reference: Floats, signal: Floats) -> Floats:
    """At every lag from 0 up, followed by the negative lags."""
    size = scipy.fft.next_fast_len(len(reference) + len(signal), real=True)
    cross = scipy.fft.rfft(signal, size, axis=0) * scipy.fft.rfft(reference, size, axis=0).conj()
    return scipy.fft.irfft(cross.sum(axis=1), size)
