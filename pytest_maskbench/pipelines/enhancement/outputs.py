"""From whatever a system returns to one waveform that lines up with the mixture, and a mask if it has one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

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
from pytest_maskbench.metrics.mask.agreement import speech_share
from pytest_maskbench.metrics.observation import Observation, Truth
from pytest_maskbench.pipelines.enhancement.presenting import Presenter
from pytest_maskbench.pipelines.enhancement.probing import Probe
from pytest_maskbench.pipelines.enhancement.producers import Returned
from pytest_maskbench.suites.conditions.simulator import Mix
from pytest_maskbench.suites.stimuli import Stimulus
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.systems.declaration import Options

STFT_BINS = (129, 161, 201, 257, 513, 1025)
PADDING_SECONDS = 0.13
ROUNDING = 1e-6


@dataclass(frozen=True)
class Output:
    observation: Observation
    as_made: Callable[[], Floats]
    """At the suite's rate, but with its own delay, length and level, up to full scale."""
    gains: Array | None = None
    """Its mask on the suite's grid."""

    @classmethod
    def unprocessed(cls, truth: Truth) -> "Output":
        whole = slice(0, len(truth.mixture))
        seen = Observation(truth, truth.mixture, whole, binary=True)
        return cls(seen, lambda: truth.mixture, np.ones_like(truth.ideal))


class Outputs:
    """Reads one system's outputs."""

    def __init__(self, suite: Suite, options: Options, presenter: Presenter, *, with_masks: bool) -> None:
        self._suite, self._rate = suite, suite.signal.rate
        self._options = options
        self._presenter, self._with_masks = presenter, with_masks
        self.delay_seconds = options.delay or 0.0

    def measure_delay(self, probes: Sequence[Probe]) -> None:
        if self._options.delay is None:
            waveforms = [
                (mix.speech, mix.mixture, self._samples(returned)[0])
                for mix, returned in probes
                if returned and returned.is_waveform
            ]
            self.delay_seconds = system_delay(waveforms, self._rate)

    def read(self, stimulus: Stimulus, returned: Returned) -> Output:
        return (
            self._of_mask(stimulus, returned) if returned.is_mask else self._of_waveform(stimulus, returned)
        )

    def waveform(self, mix: Mix, returned: Returned) -> Floats:
        """Only the waveform of what `read` gives, which needs no analysis of the mixture."""
        if returned.is_mask:
            waveform, _ = self._masked(mix, returned)
        else:
            waveform, _ = self._aligned(mix, returned, self._samples(returned)[0])
        return _levelled(waveform, mix.mixture)[0]

    def _masked(self, mix: Mix, returned: Returned) -> tuple[Floats, Array]:
        """The mixture through a mask, and the mask."""
        grid, gains = self._presenter.grid, returned.array
        given = mix.resampled_mixture(self._rate, returned.rate)
        shape = grid.shape(len(given))
        self._refuse_other_shape(gains, shape)
        waveform = to_length(resample(grid.apply(given, gains), returned.rate, self._rate), len(mix.mixture))
        if _looks_like_logits(gains, grid):
            raise InputError("mask has negative gains. Are they logits or decibels? Return gains from 0 up.")
        return waveform, as_mask(gains, shape, allow_complex=True)

    def _of_mask(self, stimulus: Stimulus, returned: Returned) -> Output:
        grid, length = self._presenter.grid, len(stimulus.mix.mixture)
        waveform, gains = self._masked(stimulus.mix, returned)
        gains = abs(gains) if gains.dtype.kind == "c" else gains
        binary = isinstance(grid, Gammatone) and (gains.dtype == bool or bool(np.isin(gains, (0, 1)).all()))
        seen = self._observed(stimulus, returned, waveform, 1.0, slice(0, length), binary=binary)
        as_made = partial(_within_full_scale, waveform)
        if not self._with_masks:
            return Output(seen, as_made)
        if not self._presenter.on_suite_grid:
            share, frames = speech_share(self._suite.signal.criterion_db), stimulus.truth.ideal.shape[1]
            given = stimulus.mix.resampled_mixture(self._rate, returned.rate)
            gains = carried(gains, grid.energy(given), grid, returned.rate, self._suite.grid, frames, share)
        return Output(seen, as_made, gains)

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
        samples, peak = self._samples(returned)
        waveform, present = self._aligned(stimulus.mix, returned, samples)
        seen = self._observed(stimulus, returned, waveform, peak, present)
        return Output(seen, lambda: samples * min(1, peak))

    def _aligned(self, mix: Mix, returned: Returned, samples: Floats) -> tuple[Floats, slice]:
        """The output's samples without their delay, and the part that is not padding."""
        length = len(mix.mixture)
        extra = (len(samples) - length) / self._rate
        if min(abs(extra), abs(extra - self.delay_seconds)) > PADDING_SECONDS:
            raise InputError(
                f"output has {returned.array.size} samples, expected about "
                f"{resampled_length(length, self._rate, returned.rate)} at {returned.rate} Hz. "
                "Return the whole utterance at the mixture's rate; choose that with rate=."
            )
        return advanced(samples, self.delay_seconds, self._rate, length)

    def _samples(self, returned: Returned) -> tuple[Floats, float]:
        """At the suite's rate and a peak of 1, so that any level fits single precision; and its own peak."""
        samples = as_waveform(returned.array, "output")
        peak = np.abs(samples).max() or 1
        return resample(samples / peak, returned.rate, self._rate), float(peak)

    def _observed(
        self,
        stimulus: Stimulus,
        returned: Returned,
        waveform: Floats,
        scale: float,
        present: slice,
        *,
        binary: bool = False,
    ) -> Observation:
        """`scale` is what the waveform has been divided by so far."""
        waveform, gain = _levelled(waveform, stimulus.mix.mixture)
        delay = 0.0 if returned.is_mask else self.delay_seconds
        return Observation(stimulus.truth, waveform, present, gain * scale, delay, returned.seconds, binary)


def _within_full_scale(waveform: Floats) -> Floats:
    return waveform / max(1, np.abs(waveform).max())


def _levelled(waveform: Floats, mixture: Floats) -> tuple[Floats, float]:
    """At the mixture's level and polarity; and the gain that this took out."""
    gain = rms(waveform) / rms(mixture) or 1.0
    if not np.isfinite(gain):
        raise InputError("mask has gains so large that the output overflows.")
    levelled = waveform / np.float32(np.copysign(gain, waveform @ mixture))
    # Our rounding alone can change a recogniser's word, and an untouched copy must score as the mixture.
    untouched = np.abs(levelled - mixture).max() <= ROUNDING * np.abs(mixture).max()
    return mixture.copy() if untouched else levelled, gain


def _looks_like_logits(gains: Array, grid: Grid) -> bool:
    if gains.dtype.kind not in "if":
        return False
    # On an STFT, a phase-sensitive mask has negative gains too, but few below -1.
    return bool(gains.min() < -1e-6 if isinstance(grid, Gammatone) else np.mean(gains < -1) > 0.2)
