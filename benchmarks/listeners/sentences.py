"""The study's stimuli, made from LibriSpeech: female talkers at 8 kHz, in babble at -5 dB."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.listeners.scores import Errors
from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.data.audio.reading import read_recording
from pytest_maskbench.data.corpora.librispeech import Subset, standard_subset
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.mixing import at_snr, remove_rumble
from pytest_maskbench.dsp.noise import babble, talker_stream
from pytest_maskbench.errors import DataError
from pytest_maskbench.metrics.mask.agreement import ideal_mask
from pytest_maskbench.metrics.mask.sampler import sample_mask

RATE = 8000
GRID = Gammatone(channels=32, rate=RATE, low=80, high=3700)
SNR_DB = CRITERION_DB = -5
NOISE_LEAD = RATE // 10  # the babble starts 100 ms before the sentence, and ends 100 ms after it
BABBLE_TALKERS, STREAM_SECONDS = 12, 60
FITTED, OTHER = slice(4), slice(4, 8)  # of each talker's utterances


@dataclass(frozen=True)
class Sentence:
    clean: Floats
    noise: Floats
    seed: tuple[int, ...]

    @cached_property
    def mixture(self) -> Floats:
        return self.clean + self.noise

    @cached_property
    def ideal(self) -> Bools:
        return ideal_mask(GRID.energy(self.clean), GRID.energy(self.noise), CRITERION_DB)

    def mask(self, errors: Errors) -> Bools:
        rng = np.random.default_rng([*self.seed, *(round(100 * value) for value in errors)])
        return sample_mask(self.ideal, **errors._asdict(), seed=rng)

    def mixture_at(self, snr_db: float) -> Floats:
        return self.clean + self.noise * np.float32(10 ** ((SNR_DB - snr_db) / 20))


def sentences(data: Path, per_talker: slice) -> list[Sentence]:
    """This part of each female test-clean talker's utterances, in babble made from dev-clean."""
    streams = [
        talker_stream(map(_speech, recordings), STREAM_SECONDS * RATE)
        for recordings in _by_talker(data, "dev-clean")[:BABBLE_TALKERS]
    ]
    women = [recordings for recordings in _by_talker(data, "test-clean") if recordings[0].sex == "female"]
    if not women:
        raise DataError(f"{data} does not say which talkers are female. Put SPEAKERS.TXT in LibriSpeech/.")
    return [_in_babble(recording, streams) for recordings in women for recording in recordings[per_talker]]


def _by_talker(data: Path, subset: Subset) -> list[list[Recording]]:
    talkers: dict[str, list[Recording]] = {}
    for recording in standard_subset(data, subset):
        talkers.setdefault(recording.speaker, []).append(recording)
    return list(talkers.values())


def _speech(recording: Recording) -> Floats:
    return remove_rumble(read_recording(recording, RATE), RATE)


def _in_babble(recording: Recording, streams: list[Floats]) -> Sentence:
    seed = tuple(map(int, recording.path.stem.split("-")))
    speech = _speech(recording)
    noise = babble(streams, len(speech) + 2 * NOISE_LEAD, np.random.default_rng(seed), BABBLE_TALKERS)
    # The SNR holds over the sentence, not over the silence that pads it.
    padding_db = 10 * np.log10(len(noise) / len(speech))
    clean = np.pad(speech, NOISE_LEAD)
    return Sentence(clean, at_snr(clean, noise, SNR_DB - padding_db), seed)
