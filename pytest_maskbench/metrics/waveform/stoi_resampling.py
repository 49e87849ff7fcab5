"""Resampling to STOI's 10 kHz, with pystoi's filter and so with its result."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.compiled import Precision, copy_at_unit_peak, kernel
from pytest_maskbench.metrics.waveform.stoi_constants import RATE, pystoi_module

GROUP = 5  # outputs that share their inputs. With two rows at once, the sums just fit the registers.
VECTOR_BYTES = 32


@dataclass(frozen=True)
class _Polyphase:
    """Each row of `inputs` samples gives a row of outputs, in groups."""

    inputs: int
    lead: int  # zeros before the first sample
    firsts: Ints  # (groups,): where each group's inputs start in the row
    taps: Floats  # (groups, GROUP, span)


@lru_cache(maxsize=8)
def _polyphase(rate: int, dtype: Precision) -> _Polyphase:
    common = math.gcd(RATE, rate)
    up, down = RATE // common, rate // common
    lowpass = pystoi_module().utils._resample_window_oct(up, down)
    lowpass *= up / lowpass.sum()
    half, outputs = len(lowpass) // 2, math.lcm(up, GROUP)
    centres = down * np.arange(outputs).reshape(-1, GROUP)
    firsts = -((half - centres[:, 0]) // up)
    span = ((centres[:, -1] + half) // up + 1 - firsts).max()
    span += -span % (VECTOR_BYTES // dtype.itemsize)
    index = half + centres[:, :, None] - up * (firsts[:, None, None] + np.arange(span))
    taps = _aligned_zeros(index.size, dtype).reshape(index.shape)
    np.copyto(taps, lowpass.take(index, mode="clip"), where=(index >= 0) & (index < len(lowpass)))
    return _Polyphase(outputs * down // up, half // up, firsts + half // up, taps)


def _aligned_zeros(size: int, dtype: Precision) -> Floats:
    """No vector of these lies across two cache lines, which would cost a tenth of the filter's speed."""
    spare = np.zeros(size + VECTOR_BYTES, dtype)
    return spare[-spare.ctypes.data % VECTOR_BYTES // dtype.itemsize :][:size]


def resample(samples: Floats, rate: int, dtype: Precision) -> Floats:
    """The waveform at STOI's rate, with a peak near 1."""
    if rate == RATE:
        resampled = np.empty(len(samples), dtype)
        copy_at_unit_peak(samples, resampled)
        return resampled
    plan = _polyphase(rate, dtype)
    groups, _, span = plan.taps.shape
    rows = 2 * -(-len(samples) // (2 * plan.inputs))
    padded = np.empty(rows * plan.inputs + span, dtype)
    padded[: plan.lead] = padded[plan.lead + len(samples) :] = 0
    copy_at_unit_peak(samples, padded[plan.lead : plan.lead + len(samples)])
    table = np.empty((rows, groups, GROUP), dtype)
    _filter(padded, plan.inputs, plan.firsts, plan.taps, table)
    return table.reshape(-1)[: -(-len(samples) * RATE // rate)]


@kernel
def _filter(samples: Floats, inputs: int, firsts: Ints, taps: Floats, table: Floats) -> None:
    """Ten dot products at a time. BLAS takes twice as long on matrices this thin."""
    zero = table.dtype.type(0)
    for row in range(0, len(table), 2):
        for group in range(len(taps)):
            own, start = taps[group], np.uint64(row * inputs + firsts[group])
            upper = lower = (zero, zero, zero, zero, zero)
            for k in range(np.uint64(taps.shape[2])):
                h = own[0, k], own[1, k], own[2, k], own[3, k], own[4, k]
                upper = _add_products(upper, h, samples[start + k])
                lower = _add_products(lower, h, samples[start + np.uint64(inputs) + k])
            for j in range(GROUP):
                table[row, group, j], table[row + 1, group, j] = upper[j], lower[j]


@kernel
def _add_products(sums: tuple[float, ...], h: tuple[float, ...], x: float) -> tuple[float, ...]:
    return sums[0] + h[0] * x, sums[1] + h[1] * x, sums[2] + h[2] * x, sums[3] + h[3] * x, sums[4] + h[4] * x
