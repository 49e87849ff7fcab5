"""A user's noise. Training takes the first half of each recording, and the tests the second."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.dsp import noise
from pytest_maskbench.dsp.mixing import remove_rumble
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.conditions.sound_files import SoundFile
from pytest_maskbench.suites.utterance import Utterance

# The recordings share this much for the tests, and as much for training. It is also what is kept in memory.
SHARED_SECONDS = 600
# What cutting a stretch and changing its rate may round away.
ROUNDING_SECONDS = 0.002
DRAWS_TO_MISS_SILENCE = 50


def needs_longer_stretches(files: Sequence[SoundFile], longest_seconds: float) -> bool:
    """Whether some file's share of the noise is shorter than an utterance."""
    shortest = min(SHARED_SECONDS / len(files), *(file.seconds / 2 for file in files))
    return shortest < longest_seconds + ROUNDING_SECONDS


def seconds_without_repeat(files: Sequence[SoundFile]) -> float:
    """The longest utterance that the noise can lie under."""
    return sum({file.digest: file.seconds / 2 - ROUNDING_SECONDS for file in files}.values())


class RecordedNoise:
    def __init__(self, files: Sequence[SoundFile], role: str, rate: int, longest_seconds: float) -> None:
        self._files, self._role, self._rate = files, role, rate
        self._stretch_seconds = max(SHARED_SECONDS / len(files), longest_seconds + ROUNDING_SECONDS)
        self._stretch = lru_cache(math.ceil(SHARED_SECONDS / self._stretch_seconds))(self._read)
        self.seconds = seconds_without_repeat(files)

    def excerpt(self, name: str, _utterance: Utterance, length: int, rng: np.random.Generator) -> Floats:
        for _ in range(DRAWS_TO_MISS_SILENCE):
            excerpt = self._drawn(length, rng)
            if excerpt.any():
                return remove_rumble(excerpt, self._rate)
        raise SuiteError(f"The noise {name} is almost all silence in its {self._role} half. Trim it.")

    def _drawn(self, length: int, rng: np.random.Generator) -> Floats:
        """Where one recording runs out, another follows, so no sample is heard twice."""
        unused, pieces = self._files, []
        while length:
            file = unused[int(rng.integers(len(unused)))]
            stretch = self._stretch(file)
            pieces.append(noise.excerpt(stretch, min(length, len(stretch)), rng))
            length -= len(pieces[-1])
            unused = [other for other in unused if other.digest != file.digest]
        return np.concatenate(pieces)

    def _read(self, file: SoundFile) -> Floats:
        start = file.seconds / 2 if self._role == "test" else 0.0
        end = start + min(file.seconds / 2, self._stretch_seconds)
        return read_audio(file.path, self._rate, start=start, end=end)[0]
