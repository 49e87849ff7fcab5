"""Putting an utterance into a condition. The test and training simulators share no speaker and no noise."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.audio.reading import read_audio, read_recording
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.dsp.mixing import at_level, remove_rumble
from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.suites.conditions.naming import CLEAN, PAIRED
from pytest_maskbench.suites.conditions.pairs import read_pair
from pytest_maskbench.suites.conditions.recorded_noise import RecordedNoise
from pytest_maskbench.suites.conditions.speech_noises import SpeechNoises
from pytest_maskbench.suites.conditions.step import Signals, Step
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.suites.utterance import Utterance

PREPARED = "prepared"


@dataclass(frozen=True)
class Mix:
    """The target and the interference at their final level. The mixture is their sum."""

    speech: Floats
    noise: Floats
    gain: np.float32
    """What the target was multiplied by."""
    seed: int
    """For the system's own random numbers."""
    pair: Utterance | None = None
    """The files that it was read from, if it was not mixed here."""
    heard: Floats | None = None
    """The mixture, where that came first and the sum would differ from it by rounding."""
    _resampled: dict[tuple[int, int], Floats] = field(default_factory=dict, init=False)

    @cached_property
    def mixture(self) -> Floats:
        return self.speech + self.noise if self.heard is None else self.heard

    def resampled_mixture(self, rate: int, new_rate: int) -> Floats:
        """Made once. Copy it for code that may write to it."""
        key = rate, new_rate
        if key not in self._resampled:
            self._resampled[key] = resample(self.mixture, *key)
        return self._resampled[key]


class Simulator:
    def __init__(self, suite: Suite, role: Literal["test", "training"]) -> None:
        self.suite = suite
        self.rate = suite.signal.rate
        self._role = role
        talkers = suite.babble if role == "test" else suite.training
        self.speech_noises = SpeechNoises(talkers, self._speech, self.rate, self._seed("ssn"))
        self.recorded_noises = {
            name: RecordedNoise(files, role, self.rate, suite.longest_seconds)
            for name, files in suite.noises.items()
        }

    def clean(self, utterance: Utterance) -> Floats:
        """The utterance in the `clean` condition, at the suite's rate."""
        if self.suite.as_recorded:
            recording = utterance.recording
            samples, own_rate = read_audio(
                recording.path, start=recording.start, end=recording.end, channel=recording.channel
            )
            # The whole band is kept, so a model that works at the file's rate gets the file back.
            return resample(samples, own_rate, self.rate)
        return self.prepared(utterance)

    def prepared(self, utterance: Utterance) -> Floats:
        """What our own conditions are made from: the utterance at the suite's level, without rumble."""
        return at_level(self._speech(utterance), self.suite.signal.level_dbfs)

    def heard(self, utterance: Utterance, condition: Condition) -> Floats:
        """The utterance in any condition, as one waveform."""
        return self.clean(utterance) if condition.name == CLEAN else self.mix(utterance, condition).mixture

    def mix(self, utterance: Utterance, condition: Condition, prepared: Floats | None = None) -> Mix:
        seed = self.seed(utterance, condition)
        if condition.name == PAIRED:
            pair = read_pair(utterance, self.rate)
            return Mix(pair.speech, pair.noise, pair.gain, seed, utterance)
        source = self._source(utterance, condition) if prepared is None else prepared
        signals = self._through(condition.steps, source, utterance)
        target, heard = signals.target * signals.gain, signals.heard
        noise = signals.speech - target + signals.noise
        return Mix(
            target, noise, signals.gain, seed, heard=None if (target + noise == heard).all() else heard
        )

    def target(self, utterance: Utterance, condition: Condition) -> Floats:
        """What a system should give back, before any gain."""
        if condition.name == PAIRED:
            return read_pair(utterance, self.rate).clean
        steps = (step for step in condition.steps if step.changes_target)
        return self._through(steps, self._source(utterance, condition), utterance).target

    def target_name(self, condition: Condition) -> str:
        """Conditions that share it have the same targets."""
        if condition.name == PAIRED or (condition.name == CLEAN and self.suite.as_recorded):
            return condition.name
        return "+".join(step.name for step in condition.steps if step.changes_target) or PREPARED

    def can_make(self, utterance: Utterance, condition: Condition) -> bool:
        if condition.name == PAIRED:
            return utterance.noisy_digest is not None
        noises = (self.recorded_noises.get(step.noise or "") for step in condition.steps)
        return all(utterance.seconds <= noise.seconds for noise in noises if noise)

    def seed(self, utterance: Utterance, condition: Condition) -> int:
        return self._seed(utterance.digest, utterance.noisy_digest, "system", condition.name)

    def rng(self, *purpose: str) -> np.random.Generator:
        return np.random.default_rng(self._seed(*purpose))

    def _seed(self, *purpose: str | None) -> int:
        return int(digest_of(self.suite.settings.seed, self._role, *purpose)[:16], 16)

    def _speech(self, utterance: Utterance) -> Floats:
        return remove_rumble(read_recording(utterance.recording, self.rate), self.rate)

    def _source(self, utterance: Utterance, condition: Condition) -> Floats:
        return self.clean(utterance) if condition.name == CLEAN else self.prepared(utterance)

    def _through(self, steps: Iterable[Step], source: Floats, utterance: Utterance) -> Signals:
        signals = Signals.of(source)
        for step in steps:
            signals = step.apply(signals, utterance, self).at_level(self.suite.signal.level_dbfs)
        return signals
