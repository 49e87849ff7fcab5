"""The front end of STOI and ESTOI: from a waveform to one-third-octave band envelopes.

The constants, the band matrix and the resampling filter are pystoi's own, imported on first use since
pystoi loads scipy.signal. Its framing is kept too, which leaves out a frame that ends on the last sample.
"""

import importlib
import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy.fft

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.compiled import copy_at_unit_peak, kernel

PHASES_PER_PRODUCT = 24  # more would multiply mostly zeros; fewer would make the products too thin
FRAMES_PER_BATCH = 128  # keeps the spectra in the processor's cache


@cache
def pystoi_constants() -> Any:
    """The module `pystoi.stoi`, which its package hides behind the function of the same name."""
    return importlib.import_module("pystoi.stoi")


Precision = np.dtype[Any]


@dataclass(frozen=True)
class _Polyphase:
    """Resampling as matrix products: each row of `inputs` samples gives a row of `outputs` samples."""

    inputs: int
    outputs: int
    lead: int  # zeros before the first sample
    products: list[tuple[int, slice, Floats]]  # first input, the outputs, and the taps between them


@lru_cache(maxsize=8)
def _polyphase(rate: int, dtype: Precision) -> _Polyphase:
    common = math.gcd(pystoi_constants().FS, rate)
    up, down = pystoi_constants().FS // common, rate // common
    taps = pystoi_constants().utils._resample_window_oct(up, down)
    taps *= up / taps.sum()
    half = len(taps) // 2
    span = (PHASES_PER_PRODUCT * down + len(taps)) // up + 1
    # Rows at least as long as the span of a product never overlap, so BLAS can read them in place.
    periods = -(-span // down)
    lead, outputs = half // up, periods * up
    products = []
    for start in range(0, outputs, PHASES_PER_PRODUCT):
        phases = np.arange(start, min(start + PHASES_PER_PRODUCT, outputs))
        first = -((half - start * down) // up)
        index = half + phases * down - (first + np.arange(span))[:, None] * up
        matrix = np.where((index >= 0) & (index < len(taps)), taps.take(index, mode="clip"), 0)
        products.append((lead + first, slice(start, phases[-1] + 1), matrix.astype(dtype)))
    return _Polyphase(periods * down, outputs, lead, products)


def _resample(samples: Floats, rate: int, dtype: Precision) -> Floats:
    """The waveform at STOI's rate, with a peak near 1."""
    if rate == pystoi_constants().FS:
        resampled = np.empty(len(samples), dtype)
        copy_at_unit_peak(samples, resampled)
        return resampled
    plan = _polyphase(rate, dtype)
    rows = -(-len(samples) // plan.inputs)
    padded = np.empty((rows + 2) * plan.inputs, dtype)
    padded[: plan.lead] = padded[plan.lead + len(samples) :] = 0
    copy_at_unit_peak(samples, padded[plan.lead : plan.lead + len(samples)])
    table = np.empty((rows, plan.outputs), dtype)
    for first, phases, taps in plan.products:
        inputs = padded[first : first + rows * plan.inputs].reshape(rows, -1)
        np.matmul(inputs[:, : len(taps)], taps, out=table[:, phases])
    return table.reshape(-1)[: -(-len(samples) * plan.outputs // plan.inputs)]


@cache
def _window_halves(dtype: Precision) -> Floats:
    return np.hanning(pystoi_constants().N_FRAME + 2)[1:-1].astype(dtype).reshape(2, -1)


@cache
def _band_edges() -> Ints:
    """Each band's first bin and the one after its last, counted in interleaved real and imaginary parts."""
    return 2 * np.array([np.flatnonzero(band)[[0, -1]] + (0, 1) for band in pystoi_constants().OBM])


def half_frames(samples: Floats, rate: int, dtype: Precision) -> Floats:
    """The resampled waveform in rows of half a frame: frame i is rows i and i + 1."""
    resampled, hop = _resample(samples, rate, dtype), _window_halves(dtype).shape[1]
    return resampled[: (len(resampled) - 1) // hop * hop].reshape(-1, hop)


def speech_frames(halves: Floats) -> Ints:
    """Indices of the frames within 40 dB of the loudest."""
    weighted = np.square(halves) @ np.square(_window_halves(halves.dtype)).T
    energy = weighted[:-1, 0] + weighted[1:, 1]
    floor = energy.max(initial=0) * 10 ** (-pystoi_constants().DYN_RANGE / 10)
    return np.flatnonzero(energy > floor).astype(np.int32)


def band_envelopes(halves: Floats, kept: Ints) -> Floats:
    """Band magnitudes, (15, len(kept) - 1), of the waveform that the kept frames overlap-add to."""
    dtype, edges = halves.dtype, _band_edges()
    kept = np.array(kept, np.int64)
    envelopes = np.empty((len(edges), len(kept) - 1))
    buffer = np.zeros((FRAMES_PER_BATCH, pystoi_constants().NFFT), dtype)
    for start in range(0, len(kept) - 1, FRAMES_PER_BATCH):
        frames = buffer[: len(kept) - 1 - start]
        _reframe(halves, kept, start, _window_halves(dtype), frames)
        _sum_bands(scipy.fft.rfft(frames).view(dtype), edges, start, envelopes)
    return envelopes


@kernel
def _reframe(halves: Floats, kept: Ints, start: int, window: Floats, frames: Floats) -> None:
    """Overlap-add the kept frames under the window, and frame the result under it again."""
    hop = halves.shape[1]
    for m in range(len(frames)):
        for side in range(2):
            at = start + m + side
            begins, ends = halves[kept[at]], halves[kept[at - 1] + 1]
            out, taper = frames[m, side * hop :], window[side]
            for t in range(hop):
                joined = begins[t] * window[0, t]
                if at > 0:
                    joined += ends[t] * window[1, t]
                out[t] = joined * taper[t]


@kernel
def _sum_bands(parts: Floats, edges: Ints, start: int, envelopes: Floats) -> None:
    for b in range(len(edges)):
        for m in range(len(parts)):
            band = parts[m, edges[b, 0] : edges[b, 1]]
            power = band[0] * band[0]
            for k in range(1, len(band)):
                power += band[k] * band[k]
            envelopes[b, start + m] = np.sqrt(power)
