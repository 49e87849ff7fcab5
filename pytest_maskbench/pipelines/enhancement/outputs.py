"""From whatever a system returns to one waveform that lines up with the mixture, and a mask if it has one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_maskbench.arrays import Array, Floats, as_waveform
from pytest_maskbench.dsp.alignment import advanced, system_delay
from pytest_maskbench.dsp.carrying import carried
from pytest_maskbench.dsp.checks import as_mask
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.grid import Grid
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.dsp.resampling import resample, resampled_length, to_length
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.agreement import energy_ratio
from pytest_maskbench.metrics.waveform.level import SILENCE_DB, speech_level_db
from pytest_maskbench.pipelines.enhancement.presenting import Presenter
from pytest_maskbench.pipelines.enhancement.producers import Returned
from pytest_maskbench.suites.stimuli import Stimulus
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.systems.declaration import Options

STFT_BINS = (129, 161, 201, 257, 513, 1025)
PADDING_SECONDS = 0.13


@dataclass(frozen=True)
class Output:
    waveform: Floats
    """At the mixture's rate, length, level and polarity."""
    level_db: float
    """How loud the system made the speech."""
    present: slice
    """The samples that no delay cut off."""
    gains: Array | None = None
    """Its mask on the suite's grid."""
    binary: bool = False
    """It was a binary mask on a gammatone grid, as listeners have been tested on."""


class Outputs:
    """Reads one system's outputs."""

    def __init__(self, suite: Suite, options: Options, presenter: Presenter) -> None:
        self._suite, self._rate = suite, suite.signal.rate
        self._options = options
        self._presenter = presenter
        self.delay_seconds = options.delay or 0.0

    def measure_delay(self, probes: Sequence[tuple[Stimulus, Returned]]) -> None:
        if self._options.delay is None:
            waveforms = [
                (stimulus.mix.speech, stimulus.mix.mixture, self._samples(returned)[0])
                for stimulus, returned in probes
                if returned.is_waveform
            ]
            self.delay_seconds = system_delay(waveforms, self._rate)

    def read(self, stimulus: Stimulus, returned: Returned) -> Output:
        return (
            self._of_mask(stimulus, returned) if returned.is_mask else self._of_waveform(stimulus, returned)
        )

    def _of_mask(self, stimulus: Stimulus, returned: Returned) -> Output:
        grid, gains, length = self._presenter.grid, returned.values, len(stimulus.mix.mixture)
        given = resample(stimulus.mix.mixture, self._rate, returned.rate)
        shape = grid.shape(len(given))
        self._refuse_other_shape(gains, shape)
        waveform = to_length(resample(grid.apply(given, gains), returned.rate, self._rate), length)
        if _looks_like_logits(gains, grid):
            raise InputError("mask has negative gains. Are they logits or decibels? Return gains from 0 up.")
        gains = as_mask(gains, shape, allow_complex=True)
        gains = abs(gains) if gains.dtype.kind == "c" else gains
        binary = isinstance(grid, Gammatone) and (gains.dtype == bool or bool(np.isin(gains, (0, 1)).all()))
        if not self._presenter.on_suite_grid:
            criterion, frames = energy_ratio(self._suite.signal.criterion_db), stimulus.ideal.shape[1]
            share = criterion / (1 + criterion)
            gains = carried(gains, grid.energy(given), grid, returned.rate, self._suite.grid, frames, share)
        return _output(stimulus, waveform, 1.0, slice(0, length), gains, binary)

    def _refuse_other_shape(self, gains: Array, shape: tuple[int, int]) -> None:
        problem = f"mask has shape {gains.shape}, expected {shape}."
        if gains.ndim == 1 and len(gains) > 4 * shape[1]:
            raise InputError(f"{problem} For a waveform use @mb.enhancer.")
        bins = next((n for n in gains.shape if n in STFT_BINS), 0)
        if bins and bins not in shape and not self._options.grid:
            raise InputError(
                f"{problem} If it is on an STFT, declare grid=mb.STFT(n_fft={2 * (bins - 1)}, hop=...)."
            )

    def _of_waveform(self, stimulus: Stimulus, returned: Returned) -> Output:
        (samples, peak), length = self._samples(returned), len(stimulus.mix.mixture)
        extra = (len(samples) - length) / self._rate
        if min(abs(extra), abs(extra - self.delay_seconds)) > PADDING_SECONDS:
            raise InputError(
                f"output has {returned.values.size} samples, expected about "
                f"{resampled_length(length, self._rate, returned.rate)} at {returned.rate} Hz. "
                "Return the whole utterance at the mixture's rate; choose that with rate=."
            )
        waveform, present = advanced(samples, self.delay_seconds, self._rate, length)
        return _output(stimulus, waveform, peak, present)

    def _samples(self, returned: Returned) -> tuple[Floats, float]:
        """At the suite's rate and a peak of 1, so that any level fits single precision; and its own peak."""
        samples = as_waveform(returned.values, "output")
        peak = np.abs(samples).max() or 1
        return resample(samples / peak, returned.rate, self._rate), float(peak)


def _output(
    stimulus: Stimulus,
    waveform: Floats,
    scale: float,
    present: slice,
    gains: Array | None = None,
    binary: bool = False,
) -> Output:
    mix, level = stimulus.mix, rms(waveform)
    if not np.isfinite(level):
        raise InputError("mask has gains so large that the output overflows.")
    if level == 0:
        return Output(waveform, SILENCE_DB, present, gains, binary)
    clean, mixture, output = (samples[present] for samples in (mix.speech, mix.mixture, waveform))
    level_db = speech_level_db(clean, mixture, output, stimulus.stoi.rate) + 20 * np.log10(scale)
    waveform = waveform / np.float32(np.copysign(level / rms(mix.mixture), waveform @ mix.mixture))
    return Output(waveform, level_db, present, gains, binary)


def _looks_like_logits(gains: Array, grid: Grid) -> bool:
    if gains.dtype.kind not in "if":
        return False
    # On an STFT, a phase-sensitive mask has negative gains too, but few below -1.
    return bool(gains.min() < -1e-6 if isinstance(grid, Gammatone) else np.mean(gains < -1) > 0.2)
