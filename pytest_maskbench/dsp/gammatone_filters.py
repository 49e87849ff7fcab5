"""Fourth-order gammatone filters, each run as four complex one-pole stages, which is stable at any rate.

With pole p, the stages' impulse responses are p^n times 1, (n+1), (n+1)(n+2)/2 and (n+1)(n+2)(n+3)/6.
So second + 6 (fourth - third) is (n+1)^3 p^n: the sampled gammatone exactly, one sample early.

With sample t divided by p^t on its way in, and the output multiplied by it, each stage is a running sum.
So that the powers stay in range, t starts again every few samples, and the stages take up p^t.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from pytest_maskbench.arrays import Array, Floats, Ints
from pytest_maskbench.dsp.compiled import copy_at_unit_peak, kernel
from pytest_maskbench.errors import InputError

BANDWIDTH_IN_ERB = 1.019
LOUDEST = 1e15  # above this, energies overflow float32
LANES = 32  # channels filtered side by side; a constant, so that the compiler vectorises over them
STEP = 8  # samples for which the stages stay in registers
SILENT = 1e-15  # of the peak: a filter that has rung down this far is reset, before denormals slow it


def erb_spaced(low: float, high: float, count: int) -> Floats:
    """Frequencies in Hz, equally spaced on the ERB-rate scale of Glasberg and Moore (1990)."""
    centres = (np.geomspace(1 + 0.00437 * low, 1 + 0.00437 * high, count) - 1) / 0.00437
    centres[[0, -1]] = low, high
    return centres


def bandwidths(centres: Floats) -> Floats:
    """In Hz, for filters at these frequencies."""
    return BANDWIDTH_IN_ERB * 24.7 * (1 + 0.00437 * centres)


@dataclass(frozen=True)
class Filterbank:
    """Channel c has the impulse response gain n^3 exp(-decay n) cos(angle n), with n in samples."""

    decay: Floats
    angle: Floats
    gain: Floats

    @classmethod
    def at(cls, centres: Floats, rate: int) -> Self:
        """Filters with unit gain at these frequencies."""
        decay = 2 * np.pi * bandwidths(centres) / rate
        angle = 2 * np.pi * centres / rate
        unscaled = cls(decay, angle, np.ones_like(decay))
        return cls(decay, angle, 1 / np.abs(unscaled.response(angle[:, None])[:, 0]))

    @property
    def poles(self) -> Array:
        return np.exp(-self.decay + 1j * self.angle)

    @cached_property
    def coefficients(self) -> Floats:
        """The kernel's INLETS, OUTLETS and TURN, with spare lanes."""
        powers = self.poles ** np.arange(STEP + 1)[:, None]
        rows = np.vstack([self.gain / powers[:-1], powers[1:], powers[-1]])
        parts = np.stack([rows.real, rows.imag], axis=1).reshape(-1, len(self.gain))
        return np.pad(parts, ((0, 0), (0, LANES))).astype(np.float32)

    def response(self, angles: Floats) -> Array:
        """Complex gain, a row per channel, at `angles` in radians per sample."""
        ratios = np.stack([self.poles, self.poles.conj()])[:, :, None] * np.exp(-1j * angles)
        sums_of_cubes = ratios * (1 + 4 * ratios + ratios**2) / (1 - ratios) ** 4
        return self.gain[:, None] * sums_of_cubes.mean(axis=0)


def unit_energies(bank: Filterbank, samples: Floats, hop: int, frames: int) -> Floats:
    """Energy of each peak-aligned channel over the two hops around each multiple of `hop`."""
    lag = np.rint(3 / bank.decay).astype(np.int64) - 1
    # Whole steps, and no more than a hop, so that a channel crosses at most one edge of a frame in each.
    stretch = hop // STEP * STEP
    padded = np.zeros(((frames * hop + lag.max()) // stretch + 1, stretch), np.float32)
    level = copy_at_unit_peak(samples, padded.reshape(-1)[: len(samples)])
    if level > LOUDEST:
        raise InputError(f"samples reach about {level:.0e}, expected audio. Did a filter or a model diverge?")
    # One hop comes before the first frame's centre.
    per_hop = np.zeros((len(lag), frames + 1), np.float32)
    _filter_and_sum(padded, bank.coefficients, lag, hop, per_hop)
    return (per_hop[:, :-1] + per_hop[:, 1:]) * np.float32(level**2)


# Rows of the kernel's one working array, in which the compiler can see that no two rows overlap.
# A complex number takes a pair of them.
PAIR = 2 * LANES
INLETS, OUTLETS, TURN, FIRST, SECOND, THIRD, FOURTH, EDGE, EARLY, LATE, END = accumulate(
    [STEP * PAIR] * 2 + [PAIR] * 5 + [LANES] * 3, initial=0
)


@kernel
def _filter_and_sum(stretches: Floats, coefficients: Floats, lag: Ints, hop: int, per_hop: Floats) -> None:
    """Add each channel's power to its hops. In a stretch, EARLY is that before the hop's EDGE."""
    channels, hops = per_hop.shape
    work, current = np.empty(END, np.float32), np.empty(LANES, np.int64)
    for lowest in range(0, channels, LANES):
        lanes = min(LANES, channels - lowest)
        for i in range(END):
            work[i] = coefficients[i // LANES, lowest + i % LANES] if i < FIRST else 0
        for c in range(lanes):
            current[c], elapsed = divmod(hop - lag[lowest + c], hop)
            work[EDGE + c] = hop - elapsed
        for stretch in stretches:
            for start in range(0, len(stretch), STEP):
                for c in range(LANES):
                    first, second = _get(work, FIRST + c), _get(work, SECOND + c)
                    third, fourth = _get(work, THIRD + c), _get(work, FOURTH + c)
                    early, late = work[EARLY + c], work[LATE + c]
                    for t in range(STEP):
                        first += _scaled(_get(work, INLETS + t * PAIR + c), stretch[np.uint64(start + t)])
                        second += first
                        third += second
                        cubic = second + _scaled(fourth, np.float32(6))
                        fourth += third
                        power = (_get(work, OUTLETS + t * PAIR + c) * cubic).real ** 2
                        part = power if np.float32(t) < work[EDGE + c] else np.float32(0)
                        early, late = early + part, late + (power - part)
                    turn = _get(work, TURN + c)
                    _put(work, FIRST + c, first * turn)
                    _put(work, SECOND + c, second * turn)
                    _put(work, THIRD + c, third * turn)
                    _put(work, FOURTH + c, fourth * turn)
                    work[EARLY + c], work[LATE + c] = early, late
                    work[EDGE + c] -= np.float32(STEP)
            for c in range(lanes):
                for m, part in ((current[c], work[EARLY + c]), (current[c] + 1, work[LATE + c])):
                    if 0 <= m < hops:
                        per_hop[lowest + c, m] += part
                work[EARLY + c] = work[LATE + c] = 0
                if work[EDGE + c] <= 0:
                    current[c] += 1
                    work[EDGE + c] += hop
                if abs(work[FOURTH + c]) + abs(work[FOURTH + LANES + c]) < SILENT:
                    work[FIRST + c : EDGE : LANES] = 0


@kernel
def _get(work: Floats, at: int) -> complex:
    return complex(work[at], work[at + LANES])


@kernel
def _put(work: Floats, at: int, value: complex) -> None:
    work[at], work[at + LANES] = value.real, value.imag


@kernel
def _scaled(value: complex, factor: float) -> complex:
    """Two products, where `*` would take the factor for complex, and four."""
    return complex(value.real * factor, value.imag * factor)
