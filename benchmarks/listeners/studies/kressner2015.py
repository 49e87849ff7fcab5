"""Binary masks with sampled errors, remade from LibriSpeech at 8 kHz, in babble at -5 dB.

A score is the mean percentage of words that ten normal-hearing listeners got right.
The scores are A. A. Kressner's: "Structure in time-frequency binary masking", PhD thesis, Georgia Tech 2015,
Figs. 15 to 17; the study is Kressner and Rozell, JASA 137, 2015. Experiments 1 and 2 were read by program
from the figures' vector coordinates, and experiment 3 from the values printed on its bars.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.listeners.remaking import Heard, Remake, observed, truth_of
from benchmarks.listeners.speech import background_streams, in_turns, seed_of, speech_of, women
from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.dsp.noise import babble
from pytest_maskbench.metrics.listeners.studies import Study
from pytest_maskbench.metrics.mask.agreement import ideal_mask
from pytest_maskbench.metrics.mask.sampler import sample_mask
from pytest_maskbench.systems import system

STUDY = Study(
    name="kressner2015",
    credit="Kressner and Rozell 2015",
    processing="binary masks",
    scored="word scores",
    limit="sampled errors in babble at -5 dB, with the metrics taken on remade stimuli",
    stands_for="binary mask",
    oracles=True,
    fitted=["predicted_words"],
)

RATE = 8000
GRID = Gammatone(channels=32, rate=RATE, low=80, high=3700)
SNR_DB = CRITERION_DB = -5
NOISE_LEAD = RATE // 10  # the babble starts 100 ms before the sentence, and ends 100 ms after it
FITTED, OTHER = slice(4), slice(4, 8)  # of each talker's utterances


class Errors(NamedTuple):
    """A mask's false-alarm rate, miss rate and clustering."""

    alpha: float
    beta: float
    gamma: float


class Score(NamedTuple):
    experiment: int
    errors: Errors
    words: float


UNPROCESSED = Errors(1, 0, 1)  # every unit is kept
IDEAL = Errors(0, 0, 1)
# The closing example of the paper on outcome measures, with the scores that it reads off its contours.
CLOSING_EXAMPLE = {Errors(0.10, 0.35, 1): 61, Errors(0.15, 0.10, 2): 58}

RATES = (0.1, 0.2, 0.4, 0.6)
# By gamma, then by rate.
FALSE_ALARMS = {
    1.0: (72.5, 67.7, 51.0, 37.6),
    1.5: (70.9, 65.0, 48.2, 36.0),
    2.0: (63.9, 60.3, 39.2, 29.0),
    2.5: (63.2, 51.3, 29.1, 20.8),
}
MISSES = {
    1.0: (80.2, 78.1, 74.8, 56.3),
    1.5: (73.4, 73.0, 66.0, 44.7),
    2.0: (72.4, 67.3, 50.2, 28.0),
    2.5: (72.4, 63.9, 34.9, 16.1),
}
# By gamma, then by alpha, then by beta, each at the first three rates.
BOTH = {
    1.0: ((75, 70, 56), (67, 62, 41), (56, 45, 21)),
    2.0: ((62, 50, 26), (52, 43, 14), (38, 22, 5)),
}
WITHOUT_A_MASK = {1: 22.2, 2: 20.5, 3: 21}

SCORES = [
    *(Score(1, Errors(RATES[i], 0, g), w) for g, row in FALSE_ALARMS.items() for i, w in enumerate(row)),
    *(Score(2, Errors(0, RATES[i], g), w) for g, row in MISSES.items() for i, w in enumerate(row)),
    *(
        Score(3, Errors(RATES[i], RATES[j], gamma), words)
        for gamma, table in BOTH.items()
        for i, row in enumerate(table)
        for j, words in enumerate(row)
    ),
    *(Score(experiment, UNPROCESSED, words) for experiment, words in WITHOUT_A_MASK.items()),
]


@dataclass(frozen=True)
class Sentence:
    clean: Floats
    noise: Floats
    seed: tuple[int, ...]
    text: str | None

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
    """This part of each woman's utterances, talker by talker."""
    streams = background_streams(data, RATE)
    return [_in_babble(recording, streams) for own in women(data) for recording in own[per_talker]]


def _in_babble(recording: Recording, streams: list[Floats]) -> Sentence:
    seed, speech = seed_of(recording), speech_of(recording, RATE)
    noise = babble(streams, len(speech) + 2 * NOISE_LEAD, np.random.default_rng(seed), len(streams))
    # The SNR holds over the sentence, not over the silence that pads it.
    padding_db = 10 * np.log10(len(noise) / len(speech))
    clean = np.pad(speech, NOISE_LEAD)
    return Sentence(clean, at_snr(clean, noise, SNR_DB - padding_db), seed, recording.text)


def _heard(data: Path, count: int) -> Iterator[Heard]:
    streams = background_streams(data, RATE)
    material = [_in_babble(recording, streams) for recording in in_turns(women(data))[:count]]
    truths = [truth_of(s.clean, s.noise, s.text, GRID, CRITERION_DB) for s in material]
    for errors in dict.fromkeys(score.errors for score in SCORES):
        name = "alpha {:g} beta {:g} gamma {:g}".format(*errors)
        masks = [sentence.mask(errors) for sentence in material]
        yield Heard(
            (system.UNPROCESSED if errors == UNPROCESSED else name, "babble_-5dB"),
            float(np.mean([score.words for score in SCORES if score.errors == errors])),
            [observed(truth, GRID.apply(truth.mixture, m)) for truth, m in zip(truths, masks, strict=True)],
            masks,
        )


REMAKE = Remake(
    RATE,
    _heard,
    {"hit_minus_fa": 80, "stoi": 80, "estoi": 80, "si_sdr": 80, "words": 40, "pesq": 20},
    # The sampler comes within 0.01 of a rate. The listeners' masks of equal rates must tie.
    decimals={"hit_minus_fa": 1},
)
