"""Real speech of any length and rate, to time things on.

It is LibriSpeech test-clean, one talker's utterances end to end, in the babble of eight others at 0 dB.
The mask has clustered errors, as an estimator's are.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

import pytest_maskbench as mb

SECONDS = (1, 4, 60)
RATES = (8_000, 16_000, 48_000)
LIBRISPEECH_RATE = 16_000
CRITERION_DB = -5


@dataclass(frozen=True)
class Utterance:
    grid: mb.Gammatone
    clean: np.ndarray
    mixture: np.ndarray
    ideal: np.ndarray
    mask: np.ndarray

    @property
    def sparse_output(self) -> np.ndarray:
        """Under a mask that keeps a fifth of the speech and nothing else, so that many bands are empty."""
        return self.grid.apply(self.mixture, mb.sample_mask(self.ideal, alpha=0, beta=0.8, gamma=2.5, seed=0))


def talk(speaker: Path, seconds: int, rate: int) -> np.ndarray:
    """Speech at one level, from after the opening silence, repeated if there is too little."""
    speech = np.concatenate([soundfile.read(path)[0] for path in sorted(speaker.glob("*/*.flac"))[:20]])
    speech = np.resize(speech[LIBRISPEECH_RATE // 2 :], seconds * LIBRISPEECH_RATE)
    return soxr.resample(0.05 * speech / speech.std(), LIBRISPEECH_RATE, rate).astype(np.float32)


def utterance(data: Path, seconds: int, rate: int) -> Utterance:
    speakers = sorted((data / "LibriSpeech" / "test-clean").iterdir())[-9:]
    clean, *others = (talk(speaker, seconds, rate) for speaker in speakers)
    noise = np.sum(others, axis=0) / len(others) ** 0.5
    grid = mb.Gammatone(rate=rate)
    ideal = mb.ideal_mask(grid.energy(clean), grid.energy(noise), CRITERION_DB)
    mask = mb.sample_mask(ideal, alpha=0.1, beta=0.3, gamma=2, seed=0)
    return Utterance(grid, clean, clean + noise, ideal, mask)
