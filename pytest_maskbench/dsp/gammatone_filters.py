"""Fourth-order gammatone filters, each run as four complex one-pole stages, which is stable at any rate.

With pole p, the stages' impulse responses are p^n times 1, (n+1), (n+1)(n+2)/2 and (n+1)(n+2)(n+3)/6.
So second + 6 (fourth - third) is (n+1)^3 p^n: the sampled gammatone exactly, one sample early.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pytest_maskbench.arrays import Array, Floats, Ints
from pytest_maskbench.dsp.compiled import copy_at_unit_peak, kernel
from pytest_maskbench.errors import InputError

BANDWIDTH_IN_ERB = 1.019
LOUDEST = 1e15  # above this, energies overflow float32
LANES = 32  # channels filtered side by side; a constant, so that the compiler vectorises over them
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

    def response(self, angles: Floats) -> Array:
        """Complex gain, a row per channel, at `angles` in radians per sample."""
        ratios = np.stack([self.poles, self.poles.conj()])[:, :, None] * np.exp(-1j * angles)
        sums_of_cubes = ratios * (1 + 4 * ratios + ratios**2) / (1 - ratios) ** 4
        return self.gain[:, None] * sums_of_cubes.mean(axis=0)


def unit_energies(bank: Filterbank, samples: Floats, hop: int, frames: int) -> Floats:
    """Energy of each peak-aligned channel over the two hops around each multiple of `hop`."""
    channels = len(bank.decay)
    lag = np.rint(3 / bank.decay).astype(np.int64) - 1
    # A hop of silence comes first, for the first frame's earlier half.
    padded = np.zeros((frames + 2 + lag.max() // hop, hop), np.float32)
    level = copy_at_unit_peak(samples, padded.reshape(-1)[hop : hop + len(samples)])
    if level > LOUDEST:
        raise InputError(f"samples reach about {level:.0e}, expected audio. Did a filter or a model diverge?")
    inlet = bank.gain * bank.poles
    coefficients = np.zeros((5, channels + LANES), np.float32)
    coefficients[:, :channels] = bank.poles.real, bank.poles.imag, inlet.real, inlet.imag, lag % hop
    energy = np.zeros((channels, frames), np.float32)
    _filter_and_sum(padded, coefficients, lag // hop, level**2, energy)
    return energy


# Rows of the kernel's one working array, in which the compiler can see that no two rows overlap.
POLE_RE, POLE_IM, INLET_RE, INLET_IM, SPLIT, EARLY, LATE, STATE, END = (
    row * LANES for row in (0, 1, 2, 3, 4, 5, 6, 7, 15)
)


@kernel
def _filter_and_sum(hops: Floats, coefficients: Floats, lag: Ints, scale: float, energy: Floats) -> None:
    """Add to `energy`. A channel lags by `lag` whole hops, and by the samples in its SPLIT coefficient."""
    channels, frames = energy.shape
    work = np.empty(END, np.float32)
    for first in range(0, channels, LANES):
        for i in range(END):
            work[i] = coefficients[i // LANES, first + i % LANES] if i < EARLY else 0
        for h in range(hops.shape[0]):
            for t in range(hops.shape[1]):
                sample, time = hops[h, t], np.float32(t)
                for c in range(LANES):
                    pole_re, pole_im = work[POLE_RE + c], work[POLE_IM + c]
                    re, im = work[INLET_RE + c] * sample, work[INLET_IM + c] * sample
                    second = third = re
                    for stage in range(4):
                        at = STATE + 2 * stage * LANES + c
                        old_re, old_im = work[at], work[at + LANES]
                        second, third = third, re
                        re = re + pole_re * old_re - pole_im * old_im
                        im = im + pole_re * old_im + pole_im * old_re
                        work[at], work[at + LANES] = re, im
                    output = second + np.float32(6) * (re - third)
                    power = output * output
                    early = power if time < work[SPLIT + c] else np.float32(0)
                    work[EARLY + c] += early
                    work[LATE + c] += power - early
            for c in range(min(LANES, channels - first)):
                frame = h - lag[first + c]
                early, late = work[EARLY + c], work[LATE + c]
                for m, part in ((frame - 2, early), (frame - 1, early + late), (frame, late)):
                    if 0 <= m < frames:
                        energy[first + c, m] += scale * part
                work[EARLY + c] = work[LATE + c] = 0
                if abs(work[END - LANES + c]) + abs(work[END - 2 * LANES + c]) < SILENT:
                    for at in range(STATE + c, END, LANES):
                        work[at] = 0
