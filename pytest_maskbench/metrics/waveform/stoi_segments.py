"""The back end of STOI and ESTOI: correlations over every run of 30 frames of the band envelopes.

Segments are never copied out. Every innermost loop runs over their starting frames, so that it vectorises.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.metrics.waveform.stoi_bands import pystoi_constants

EPS = float(np.finfo(float).eps)
ROUNDING = 10 * EPS  # what rounding leaves of a spread among values near 1
FLAT = 1e-12  # a variance below this share of the mean square is rounding error


@dataclass(frozen=True)
class Segments:
    envelopes: Floats  # (bands, frames)
    mean: Floats  # (bands, segments)
    norm: Floats
    inverse_spread: Floats  # 1 / the norm about the mean; 0 for a flat segment

    @classmethod
    def of(cls, envelopes: Floats) -> Self:
        envelopes = np.array(envelopes, np.float64, order="C")
        bands, frames = envelopes.shape
        mean, norm, inverse_spread = np.zeros((3, bands, frames - pystoi_constants().N + 1))
        _describe(envelopes, mean, norm, inverse_spread)
        return cls(envelopes, mean, norm, inverse_spread)

    def sensitivity(self) -> float:
        """About how many times a relative rounding error in the waveform is magnified in a score.

        Rounding adds noise to every band in proportion to the whole signal. Correlation then scales each
        band of each segment up by its inverse spread, and the independent errors are averaged.
        """
        whole = np.einsum("bs,bs->s", self.norm, self.norm)
        whole += whole.mean()  # stands in for sound outside the bands, such as a fricative
        scale = np.einsum("bs,bs->s", self.inverse_spread, self.inverse_spread)
        return float(np.sqrt(whole @ scale)) / self.norm.size


def clipped_correlation(clean: Segments, processed: Segments) -> float:
    """STOI: the mean correlation over time, after scaling `processed` to `clean` and clipping it."""
    gain = clean.norm / (processed.norm + EPS)
    ceiling = 1 + 10 ** (-pystoi_constants().BETA / 20)
    sums = np.empty((3, gain.shape[1]))
    return _clipped(
        clean.envelopes, clean.mean, clean.inverse_spread, processed.envelopes, gain, ceiling, sums
    )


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
    bands, segments = mean.shape
    length = x.shape[1] - segments + 1
    for b in range(bands):
        for k in range(length):
            for s in range(segments):
                mean[b, s] += x[b, s + k]
                norm[b, s] += x[b, s + k] * x[b, s + k]
        for s in range(segments):
            inverse_spread[b, s] = _inverse_spread(mean[b, s], norm[b, s], length)
            mean[b, s] /= length
            norm[b, s] = np.sqrt(norm[b, s])


@kernel
def _clipped(
    x: Floats, x_mean: Floats, x_scale: Floats, y: Floats, gain: Floats, ceiling: float, sums: Floats
) -> float:
    bands, segments = gain.shape
    length = x.shape[1] - segments + 1
    total = 0.0
    for b in range(bands):
        sums[:] = 0
        for k in range(length):
            for s in range(segments):
                v = min(gain[b, s] * y[b, s + k], ceiling * x[b, s + k])
                sums[0, s] += v
                sums[1, s] += v * v
                sums[2, s] += v * (x[b, s + k] - x_mean[b, s])
        for s in range(segments):
            total += sums[2, s] * x_scale[b, s] * _inverse_spread(sums[0, s], sums[1, s], length)
    return total / (bands * segments)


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
