"""One-third-octave band magnitudes of a waveform's frames, by an FFT that runs on 16 frames side by side.

With SciPy's FFT this step takes over twice as long: its vectors are narrower, and it transforms the padding.

A frame's even and odd samples are the real and imaginary parts of a 256-point transform, which takes four
passes of radix 4, in place. Point p of frame m is at `p * BATCH + m`, so every innermost loop runs over
adjacent numbers. It vectorises only because all distances are constants, and indices are unsigned.
"""

from functools import cache

import numpy as np

from pytest_maskbench.arrays import Array, Floats, Ints
from pytest_maskbench.dsp.compiled import Precision, inlined, kernel
from pytest_maskbench.metrics.waveform.stoi_constants import BANDS, HOP, pystoi_module, window_halves

BATCH = 16
POINTS = 2 * HOP
QUARTER = POINTS // 4 * BATCH
IMAGINARY = (POINTS + 3) * BATCH  # where those parts start. At a power of two they would evict the real ones.


def band_magnitudes(halves: Floats, frames: int) -> Floats:
    """Of shape (15, frames). Frame i is rows i and i + 1 of `halves`, which must fill the last batch."""
    magnitudes = np.empty((BANDS, frames))
    _analyse(halves.reshape(-1), window_halves(halves.dtype), *_tables(halves.dtype), magnitudes)
    return magnitudes


@cache
def _tables(dtype: Precision) -> tuple[Array, Ints, Array]:
    """Each block's twiddle factors. For each bin, its band and the places of its point and of the
    mirror image; and the factor that delays the odd samples' spectrum against the even ones'.
    """
    places = np.arange(POINTS).reshape(4, 4, 4, 4).T.ravel()  # the passes reverse the digits of a bin
    twiddles = np.exp(-2j * np.pi / POINTS * np.outer(places[::4], (1, 2, 3)))
    bands, bins = pystoi_module().OBM.nonzero()
    turns = -1j * np.exp(-1j * np.pi / POINTS * bins)
    kind = np.result_type(dtype, np.complex64)
    return twiddles.astype(kind), np.c_[bands, places[bins], places[-bins]], turns.astype(kind)


@kernel
def _analyse(samples: Floats, window: Floats, twiddles: Array, bins: Ints, turns: Array, out: Floats) -> None:
    points = np.empty(2 * IMAGINARY, samples.dtype)
    powers = np.empty(BANDS * BATCH, samples.dtype)
    for start in range(0, out.shape[1], BATCH):
        _first_pass(samples, start, window, points)
        _pass(points, QUARTER // 4, twiddles)
        _pass(points, QUARTER // 16, twiddles)
        _pass(points, QUARTER // 64, twiddles)
        _sum_bands(points, bins, turns, powers)
        for band in range(BANDS):
            for m in range(min(BATCH, out.shape[1] - start)):
                out[band, np.uint64(start + m)] = np.sqrt(powers[band * BATCH + m]) / 2


@inlined
def _first_pass(samples: Floats, start: int, window: Floats, points: Floats) -> None:
    """The four quarters are the two halves of each frame under the window, and the padding."""
    for p in range(HOP // 2):
        w = window[0, 2 * p], window[0, 2 * p + 1], window[1, 2 * p], window[1, 2 * p + 1]
        for m in range(BATCH):
            t = (start + m) * HOP + 2 * p
            a = complex(samples[np.uint64(t)] * w[0], samples[np.uint64(t + 1)] * w[1])
            b = complex(samples[np.uint64(t + HOP)] * w[2], samples[np.uint64(t + HOP + 1)] * w[3])
            _butterfly(points, p * BATCH + m, QUARTER, a, b, a - a, a - a)  # zeros of their own precision


@inlined
def _pass(points: Floats, quarter: int, twiddles: Array) -> None:
    for block in range(QUARTER // quarter):
        w = twiddles[block, 0], twiddles[block, 1], twiddles[block, 2]
        for offset in range(quarter):
            i = 4 * quarter * block + offset
            a, b = _get(points, i), _get(points, i + quarter) * w[0]
            c, d = _get(points, i + 2 * quarter) * w[1], _get(points, i + 3 * quarter) * w[2]
            _butterfly(points, i, quarter, a, b, c, d)


@inlined
def _sum_bands(points: Floats, bins: Ints, turns: Array, powers: Floats) -> None:
    """A point and its mirror give the spectra of the even and odd samples, and those give twice the bin."""
    for i in range(len(powers)):
        powers[i] = 0
    for k in range(len(bins)):
        band, place, mirror, turn = bins[k, 0], bins[k, 1], bins[k, 2], turns[k]
        for m in range(BATCH):
            z, y = _get(points, place * BATCH + m), _get(points, mirror * BATCH + m).conjugate()
            value = z + y + turn * (z - y)
            powers[np.uint64(band * BATCH + m)] += value.real * value.real + value.imag * value.imag


@kernel
def _butterfly(points: Floats, i: int, quarter: int, a: complex, b: complex, c: complex, d: complex) -> None:
    turned = complex((b - d).imag, -(b - d).real)
    _put(points, i, (a + c) + (b + d))
    _put(points, i + quarter, (a - c) + turned)
    _put(points, i + 2 * quarter, (a + c) - (b + d))
    _put(points, i + 3 * quarter, (a - c) - turned)


@kernel
def _get(points: Floats, i: int) -> complex:
    return complex(points[np.uint64(i)], points[np.uint64(i + IMAGINARY)])


@kernel
def _put(points: Floats, i: int, value: complex) -> None:
    points[np.uint64(i)], points[np.uint64(i + IMAGINARY)] = value.real, value.imag
