"""From whatever a system returns to one waveform that lines up with the mixture."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats, as_array, as_waveform
from pytest_maskbench.dsp.checks import as_mask
from pytest_maskbench.dsp.delay import LONGEST_DELAY_S, find_delay
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.grid import Grid
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.dsp.resampling import resample, to_length
from pytest_maskbench.errors import InputError
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.tasks.mixtures import Presenter

STFT_BINS = (129, 161, 201, 257, 513, 1025)
PADDING_SECONDS = 0.13
DELAY_SPREAD_SECONDS = 0.01


@dataclass(frozen=True)
class Output:
    waveform: Floats
    """At the mixture's rate, length, level and polarity."""
    rate: int
    """The rate that the system worked at."""
    mask: Bools | None = None
    """Its thresholded mask, if that is on the suite's grid."""
    binary: bool = False
    missing: tuple[float, float] = (0.0, 0.0)
    """Seconds at the start and at the end that are silent only because a delay cut them off."""


class Outputs:
    """Reads one system's outputs in one condition."""

    def __init__(self, suite: Suite, options: Options, presenter: Presenter) -> None:
        self._rate = suite.signal.rate
        self._options = options
        self._presenter = presenter
        self._delays: list[float] = []
        self._unaligned = 0

    @property
    def note(self) -> str:
        unknown = self._unaligned and not self._delays
        return "no delay could be measured, so none was removed; state it with delay=" if unknown else ""

    @property
    def delay_seconds(self) -> float:
        return float(np.median(self._delays)) if self._delays else self._options.delay or 0.0

    def of_mask(self, returned: Any, mixture: Floats) -> Output:
        grid, rate = self._presenter.grid, self._presenter.rate
        given = resample(mixture, self._rate, rate)
        shape = grid.shape(len(given))
        gains = as_array(returned, "mask")
        if gains.ndim == 1 and len(gains) > 4 * shape[1]:
            raise InputError(
                f"mask has shape {gains.shape}, expected {shape}. For a waveform use @mb.enhancer."
            )
        if (
            not self._options.grid
            and (bins := next((n for n in gains.shape if n in STFT_BINS), 0))
            and bins not in shape
        ):
            raise InputError(
                f"mask has shape {gains.shape}, expected {shape}. If it is on an STFT, declare "
                f"grid=mb.STFT(n_fft={2 * (bins - 1)}, hop=...)."
            )
        waveform = grid.apply(given, gains)
        if _looks_like_logits(gains, grid):
            raise InputError("mask has negative gains. Are they logits or decibels? Return gains from 0 up.")
        kept, binary = None, False
        if isinstance(grid, Gammatone):
            gains = as_mask(gains, shape)
            kept = gains if gains.dtype == bool else gains > self._options.threshold
            binary = bool((gains == kept).all())
        on_grid = kept if self._presenter.on_suite_grid else None
        return Output(self._like(mixture, waveform, rate), rate, on_grid, binary)

    def of_waveform(self, returned: Any, rate: int, mixture: Floats) -> Output:
        output = _at_unit_peak(as_waveform(returned, "output"))
        given = resample(mixture, self._rate, rate)
        if self._options.delay is None:
            self._measure_delay(given, output, rate)
        lag = round((self._delays[-1] if self._delays else self.delay_seconds) * rate)
        extra = len(output) - len(given)
        if min(abs(extra), abs(extra - lag)) > PADDING_SECONDS * rate:
            raise InputError(
                f"output has {len(output)} samples, expected about {len(given)} at {rate} Hz. "
                "Return the whole utterance at the mixture's rate; choose that with rate=."
            )
        aligned = output[lag:] if lag >= 0 else np.pad(output, (-lag, 0))
        missing = max(0, -lag) / rate, max(0, len(given) - len(aligned)) / rate
        return Output(self._like(mixture, to_length(aligned, len(given)), rate), rate, missing=missing)

    def _measure_delay(self, given: Floats, output: Floats, rate: int) -> None:
        # Until a delay is known, look over the whole utterance, so that a long one is not missed.
        reach = LONGEST_DELAY_S if self._delays else len(given) / rate
        lag = find_delay(given, output, rate, longest_s=reach)
        if lag is None:
            self._unaligned += not self._delays and bool(output.any())
            return
        delay = lag / rate
        if abs(delay) > LONGEST_DELAY_S:
            raise InputError(f"output is {delay:.2f} s late. Remove a delay of over 0.5 s yourself.")
        if self._unaligned and not self._delays and abs(delay) > DELAY_SPREAD_SECONDS / 10:
            raise InputError(
                f"output is {1000 * delay:.1f} ms late, but no delay could be measured on the utterances "
                "before it. State it with delay=."
            )
        if self._delays and abs(delay - self._delays[0]) > DELAY_SPREAD_SECONDS:
            raise InputError(
                f"output is {1000 * delay:.1f} ms late, but was {1000 * self._delays[0]:.1f} ms late before. "
                "Only a constant delay can be removed. If it is constant, state it with delay=."
            )
        self._delays.append(delay)

    def _like(self, mixture: Floats, waveform: Floats, rate: int) -> Floats:
        waveform = to_length(resample(waveform, rate, self._rate), len(mixture))
        level = rms(waveform)
        if level == 0:
            return waveform
        if not np.isfinite(level):
            raise InputError("mask has gains so large that the output overflows.")
        return waveform / np.float32(np.copysign(level / rms(mixture), waveform @ mixture))


def _looks_like_logits(gains: Array, grid: Grid) -> bool:
    if gains.dtype.kind not in "if":
        return False
    # On an STFT, a phase-sensitive mask has negative gains too, but few below -1.
    return bool(gains.min() < -1e-6 if isinstance(grid, Gammatone) else np.mean(gains < -1) > 0.2)


def _at_unit_peak(samples: Floats) -> Floats:
    return samples / (np.abs(samples).max() or 1)
