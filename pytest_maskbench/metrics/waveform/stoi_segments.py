"""The back end of STOI and ESTOI: correlations over every run of 30 frames of the band envelopes.

Segments are never copied out. Every innermost loop runs over their starting frames, so that it vectorises.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.metrics.waveform.stoi_constants import BANDS, LOWEST_SDR_DB, SEGMENT

EPS = float(np.finfo(float).eps)
ROUNDING = 10 * EPS  # what rounding leaves of a spread among values near 1
FLAT = 1e-12  # a variance below this share of the mean square is rounding error
CEILING = 1 + 10 ** (-LOWEST_SDR_DB / 20)
RUN = 5  # frames summed in registers. A loop over many more would not be unrolled.


@dataclass(frozen=True)
class Segments:
    envelopes: Floats  # (bands, frames)
    mean: Floats  # (bands, segments)
    norm: Floats
    inverse_spread: Floats  # 1 / the norm about the mean; 0 for a flat segment

    @classmethod
    def of(cls, envelopes: Floats) -> Self:
        envelopes = np.ascontiguousarray(envelopes, np.float64)
        moments = np.empty((3, BANDS, envelopes.shape[1] - SEGMENT + 1))
        mean, norm, inverse_spread = moments[0], moments[1], moments[2]
        _describe(envelopes, mean, norm, inverse_spread)
        return cls(envelopes, mean, norm, inverse_spread)

    def sensitivity(self) -> float:
        """About how many times a relative rounding error in the waveform is magnified in a score.

        Rounding adds noise to every band in proportion to the whole signal. Correlation then scales each
        band of each segment up by its inverse spread, and the independent errors are averaged.
        """
        return float(_sensitivity(self.norm, self.inverse_spread))


def clipped_correlation(clean: Segments, processed: Segments) -> float:
    """STOI: the mean correlation over time, after scaling `processed` to `clean` and clipping it."""
    x = clean.envelopes, clean.mean, clean.norm, clean.inverse_spread
    return _clipped(*x, processed.envelopes, processed.norm, np.empty((4, clean.mean.shape[1])))


def spectral_correlation(clean: Segments, processed: Segments) -> float:
    """ESTOI: the mean correlation over bands, after normalising each band of each segment."""
    x, y = ((side.envelopes, side.mean, side.inverse_spread) for side in (clean, processed))
    return _spectral(*x, *y, np.empty((7, clean.mean.shape[1])))


@kernel
def _inverse_spread(total: float, squares: float, count: int) -> float:
    """1 / the norm about the mean, from the sum and the sum of squares of `count` values."""
    variation = squares - total * total / count
    return 1 / np.sqrt(variation) if variation > FLAT * squares + ROUNDING**2 else 0.0


@kernel
def _describe(x: Floats, mean: Floats, norm: Floats, inverse_spread: Floats) -> None:
    for b in range(BANDS):
        for s in range(mean.shape[1]):
            total = squares = 0.0
            for k in range(SEGMENT):
                total += x[b, s + k]
                squares += x[b, s + k] * x[b, s + k]
            mean[b, s], norm[b, s] = total / SEGMENT, np.sqrt(squares)
            inverse_spread[b, s] = _inverse_spread(total, squares, SEGMENT)


@kernel
def _sensitivity(norm: Floats, inverse_spread: Floats) -> float:
    own = wholes = scales = 0.0
    for s in range(norm.shape[1]):
        whole = scale = 0.0
        for b in range(BANDS):
            whole += norm[b, s] * norm[b, s]
            scale += inverse_spread[b, s] * inverse_spread[b, s]
        own, wholes, scales = own + whole * scale, wholes + whole, scales + scale
    # The mean over all segments stands in for sound outside the bands, such as a fricative.
    return np.sqrt(own + wholes / norm.shape[1] * scales) / norm.size


@kernel
def _clipped(
    x: Floats, x_mean: Floats, x_norm: Floats, x_scale: Floats, y: Floats, y_norm: Floats, sums: Floats
) -> float:
    segments = x_mean.shape[1]
    total = 0.0
    for b in range(BANDS):
        for s in range(segments):
            sums[0, s] = sums[1, s] = sums[2, s] = 0
            sums[3, s] = x_norm[b, s] / (y_norm[b, s] + EPS)
        for run in range(SEGMENT // RUN):
            for s in range(segments):
                values = squares = products = 0.0
                for k in range(RUN):
                    frame = np.uint64(s + run * RUN + k)
                    scaled, ceiling = sums[3, s] * y[b, frame], CEILING * x[b, frame]
                    v = scaled if scaled < ceiling else ceiling
                    values += v
                    squares += v * v
                    products += v * (x[b, frame] - x_mean[b, s])
                sums[0, s] += values
                sums[1, s] += squares
                sums[2, s] += products
        for s in range(segments):
            total += sums[2, s] * x_scale[b, s] * _inverse_spread(sums[0, s], sums[1, s], SEGMENT)
    return total / x_mean.size


@kernel
def _spectral(
    x: Floats, x_mean: Floats, x_scale: Floats, y: Floats, y_mean: Floats, y_scale: Floats, sums: Floats
) -> float:
    bands, segments = x_mean.shape
    length = x.shape[1] - segments + 1
    total = 0.0
    for k in range(length):
        sums[:] = 0
        # Measuring from the first band avoids cancellation where all bands nearly agree.
        for s in range(segments):
            sums[5, s] = (x[0, s + k] - x_mean[0, s]) * x_scale[0, s]
            sums[6, s] = (y[0, s + k] - y_mean[0, s]) * y_scale[0, s]
        for b in range(1, bands):
            for s in range(segments):
                u = (x[b, s + k] - x_mean[b, s]) * x_scale[b, s] - sums[5, s]
                v = (y[b, s + k] - y_mean[b, s]) * y_scale[b, s] - sums[6, s]
                sums[0, s] += u
                sums[1, s] += u * u
                sums[2, s] += v
                sums[3, s] += v * v
                sums[4, s] += u * v
        for s in range(segments):
            covariation = sums[4, s] - sums[0, s] * sums[2, s] / bands
            u_scale = _inverse_spread(sums[0, s], sums[1, s], bands)
            total += covariation * u_scale * _inverse_spread(sums[2, s], sums[3, s], bands)
    return total / (length * segments)
