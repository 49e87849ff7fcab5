"""Putting an utterance into a condition. Test and training scenes share no speaker and no noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.audio.reading import read_audio, read_recording
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.dsp import channels, noise
from pytest_maskbench.dsp.mixing import at_level, at_snr, gain_to_level, remove_rumble
from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.conditions.naming import CLEAN, PAIRED, REVERB, TELEPHONE
from pytest_maskbench.suites.conditions.pairs import read_pair
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.suites.utterance import Utterance, by_speaker

STREAM_SECONDS = 60
MOST_STREAMS = 48
SHAPED_SECONDS = 120
# Of a noise's recordings, at most this much is used for the tests, and as much for training.
RECORDED_SECONDS = 600
DRAWS_TO_MISS_SILENCE = 50


@dataclass(frozen=True)
class Mix:
    """Speech and noise at their final level. The mixture is their sum, exactly."""

    speech: Floats
    noise: Floats
    gain: np.float32
    """What the clean speech was multiplied by."""
    seed: int
    """For the system's own random numbers."""
    pair: Utterance | None = None
    """The files that it was read from, if it was not mixed here."""

    @cached_property
    def mixture(self) -> Floats:
        return self.speech + self.noise


class Scene:
    def __init__(self, suite: Suite, role: Literal["test", "training"]) -> None:
        self._suite = suite
        self._role = role
        self._rate = suite.signal.rate
        self._recorded: dict[str, list[Floats]] = {}

    def clean(self, utterance: Utterance) -> Floats:
        """The utterance in the `clean` condition, at the suite's rate."""
        if self._suite.as_recorded:
            recording = utterance.recording
            samples, own_rate = read_audio(
                recording.path, start=recording.start, end=recording.end, channel=recording.channel
            )
            # The whole band is kept, so a model that works at the file's rate gets the file back.
            return resample(samples, own_rate, self._rate)
        return self.prepared(utterance)

    def prepared(self, utterance: Utterance) -> Floats:
        """What our own conditions are made from: the utterance at the suite's level, without rumble."""
        return self._levelled(self._speech(utterance))

    def heard(self, utterance: Utterance, condition: Condition) -> Floats:
        """The utterance in any condition, as one waveform."""
        if condition.name == CLEAN:
            return self.clean(utterance)
        if condition.name == TELEPHONE:
            return self._levelled(channels.telephone(self.prepared(utterance), self._rate))
        if condition.name == REVERB:
            room = self._room(self._rng(utterance.digest, REVERB))
            return self._levelled(channels.reverberate(self.prepared(utterance), room))
        return self.mix(utterance, condition).mixture

    def mix(self, utterance: Utterance, condition: Condition, prepared: Floats | None = None) -> Mix:
        """A noise is the same excerpt at every SNR, so that only the SNR differs."""
        seed = self.seed(utterance, condition)
        if condition.noise is None or condition.snr_db is None:
            pair = read_pair(utterance, self._rate)
            return Mix(pair.speech, pair.noise, pair.gain, seed, utterance)
        clean = self.prepared(utterance) if prepared is None else prepared
        interference = at_snr(clean, self._noise(condition.noise, utterance, len(clean)), condition.snr_db)
        gain = np.float32(gain_to_level(clean + interference, self._suite.signal.level_dbfs))
        return Mix(clean * gain, interference * gain, gain, seed)

    def can_make(self, utterance: Utterance, condition: Condition) -> bool:
        return condition.name != PAIRED or utterance.noisy_digest is not None

    def seed(self, utterance: Utterance, condition: Condition) -> int:
        return self._seed(utterance.digest, utterance.noisy_digest, "system", condition.name)

    def _seed(self, *purpose: str | None) -> int:
        return int(digest_of(self._suite.settings.seed, self._role, *purpose)[:16], 16)

    def _rng(self, *purpose: str) -> np.random.Generator:
        return np.random.default_rng(self._seed(*purpose))

    def _speech(self, utterance: Utterance) -> Floats:
        return remove_rumble(read_recording(utterance.recording, self._rate), self._rate)

    def _levelled(self, samples: Floats) -> Floats:
        return at_level(samples, self._suite.signal.level_dbfs)

    def _noise(self, name: str, utterance: Utterance, length: int) -> Floats:
        rng = self._rng(utterance.digest, name)
        if name in self._suite.noises:
            return self._recorded_noise(name, length, rng)
        if name == "ssn":
            return noise.excerpt(self._shaped, length, rng)
        # A training speaker is kept out of their own noise, unless nobody else is there.
        others = [speaker for speaker in self._streams if speaker != utterance.speaker] or [utterance.speaker]
        if name == "babble":
            return noise.babble([self._streams[speaker] for speaker in others], length, rng)
        envelope = self._envelopes[others[rng.integers(len(others))]]
        return noise.excerpt(self._shaped, length, rng) * noise.excerpt(envelope, length, rng)

    @cached_property
    def _streams(self) -> dict[str, Floats]:
        speakers = by_speaker(self._suite.babble if self._role == "test" else self._suite.training)
        return {
            speaker: noise.talker_stream(map(self._speech, utterances), STREAM_SECONDS * self._rate)
            for speaker, utterances in list(speakers.items())[:MOST_STREAMS]
        }

    @cached_property
    def _envelopes(self) -> dict[str, Floats]:
        return {speaker: noise.envelope(stream, self._rate) for speaker, stream in self._streams.items()}

    @cached_property
    def _shaped(self) -> Floats:
        streams = list(self._streams.values())
        return noise.speech_shaped(streams, SHAPED_SECONDS * self._rate, self._rate, self._rng("ssn"))

    def _recorded_noise(self, name: str, length: int, rng: np.random.Generator) -> Floats:
        if name not in self._recorded:
            self._recorded[name] = self._own_halves(name)
        halves = self._recorded[name]
        for _ in range(DRAWS_TO_MISS_SILENCE):
            half = halves[rng.integers(len(halves))]
            excerpt = noise.excerpt(half, length, rng)
            if excerpt.any():
                return remove_rumble(excerpt, self._rate)
        raise SuiteError(f"The noise {name} is almost all silence in its {self._role} half. Trim it.")

    def _own_halves(self, name: str) -> list[Floats]:
        """Training takes the first half of each recording, and the tests the second."""
        files = self._suite.noises[name]
        halves = []
        for file in files:
            start = file.seconds / 2 if self._role == "test" else 0.0
            end = start + min(file.seconds / 2, RECORDED_SECONDS / len(files))
            halves.append(read_audio(file.path, self._rate, start=start, end=end)[0])
        return halves

    def _room(self, rng: np.random.Generator) -> Floats:
        rooms = self._suite.rooms
        if not rooms:
            return channels.room_response(self._rate, rng)
        return read_audio(rooms[rng.integers(len(rooms))].path, self._rate)[0]
