"""Babble, speech-shaped noise and modulated noise, from one group of speakers."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp import noise
from pytest_maskbench.suites.utterance import Utterance, by_speaker

STREAM_SECONDS = 60
MOST_STREAMS = 48
SHAPED_SECONDS = 120


class SpeechNoises:
    def __init__(
        self, speech: Sequence[Utterance], read: Callable[[Utterance], Floats], rate: int, seed: int
    ) -> None:
        self._speech, self._read, self._rate, self._seed = speech, read, rate, seed

    def excerpt(self, name: str, utterance: Utterance, length: int, rng: np.random.Generator) -> Floats:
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
        return {
            speaker: noise.talker_stream(map(self._read, utterances), STREAM_SECONDS * self._rate)
            for speaker, utterances in list(by_speaker(self._speech).items())[:MOST_STREAMS]
        }

    @cached_property
    def _envelopes(self) -> dict[str, Floats]:
        return {speaker: noise.envelope(stream, self._rate) for speaker, stream in self._streams.items()}

    @cached_property
    def _shaped(self) -> Floats:
        streams, rng = list(self._streams.values()), np.random.default_rng(self._seed)
        return noise.speech_shaped(streams, SHAPED_SECONDS * self._rate, self._rate, rng)
