"""The back end of STOI and ESTOI: correlations over every run of 30 frames of the band envelopes.

Short loops of constant length are unrolled by the compiler, so that the loop around them vectorises.
"""

from typing import NamedTuple, Self

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.metrics.waveform.stoi_constants import BANDS, LOWEST_SDR_DB, SEGMENT

EPS = float(np.finfo(float).eps)
ROUNDING = 10 * EPS  # what rounding leaves of a spread among values near 1
FLAT = 1e-12  # a variance below this share of the mean square is rounding error
CEILING = 1 + 10 ** (-LOWEST_SDR_DB / 20)
RUN = 5  # frames summed in registers. A loop over many more would not be unrolled.
COLUMNS = 32  # a segment, padded to whole vectors with columns that are flat and so add nothing


class Segments(NamedTuple):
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
    return _spectral(*x, *y, np.zeros(2 * BANDS * COLUMNS))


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
    segments, gain = x_mean.shape[1], sums[3]
    total = 0.0
    for b in range(BANDS):
        for s in range(segments):
            sums[0, s] = sums[1, s] = sums[2, s] = 0
            gain[s] = x_norm[b, s] / (y_norm[b, s] + EPS)
        for run in range(SEGMENT // RUN):
            for s in range(segments):
                values = squares = products = 0.0
                for k in range(RUN):
                    frame = np.uint64(s + run * RUN + k)
                    scaled, ceiling = gain[s] * y[b, frame], CEILING * x[b, frame]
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
    x: Floats, x_mean: Floats, x_scale: Floats, y: Floats, y_mean: Floats, y_scale: Floats, rows: Floats
) -> float:
    """`rows` holds one normalised segment at a time: the bands of x and of y, in turn."""
    segments = x_mean.shape[1]
    total = 0.0
    for s in range(segments):
        for b in range(BANDS):
            x_shift, x_gain, y_shift, y_gain = x_mean[b, s], x_scale[b, s], y_mean[b, s], y_scale[b, s]
            for k in range(SEGMENT):
                rows[2 * b * COLUMNS + k] = (x[b, s + k] - x_shift) * x_gain
                rows[(2 * b + 1) * COLUMNS + k] = (y[b, s + k] - y_shift) * y_gain
        for k in range(COLUMNS):
            us = vs = uus = vvs = uvs = 0.0
            for b in range(1, BANDS):
                # Measuring from the first band avoids cancellation where all bands nearly agree.
                u = rows[2 * b * COLUMNS + k] - rows[k]
                v = rows[(2 * b + 1) * COLUMNS + k] - rows[COLUMNS + k]
                us, vs, uus, vvs, uvs = us + u, vs + v, uus + u * u, vvs + v * v, uvs + u * v
            covariation = uvs - us * vs / BANDS
            total += covariation * _inverse_spread(us, uus, BANDS) * _inverse_spread(vs, vvs, BANDS)
    return total / (SEGMENT * segments)
