"""Spectral subtraction and rooms, remade from LibriSpeech in speech-shaped noise.

The study is Jørgensen and Dau, JASA 130, 2011, on Danish sentences. A score is the fall in the speech
reception threshold, in dB, for four listeners (subtraction) or six (rooms). The figures are the Auditory
Modeling Toolbox's. Every metric is taken at the listeners' threshold without processing.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.signal import oaconvolve

from benchmarks.listeners.remaking import Heard, Remake, observed, truth_of
from benchmarks.listeners.speech import (
    STREAM_SECONDS,
    background_streams,
    in_turns,
    seed_of,
    speech_of,
    women,
)
from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.dsp.noise import excerpt, speech_shaped
from pytest_maskbench.dsp.stft import STFT
from pytest_maskbench.metrics.listeners.studies import Study
from pytest_maskbench.metrics.observation import Truth
from pytest_maskbench.systems.system import UNPROCESSED

SUBTRACTION = Study(
    name="jorgensen2011_subtraction",
    credit="Jørgensen and Dau 2011",
    processing="spectral subtraction",
    scored="thresholds",
    limit="one algorithm and four listeners, with the metrics taken on remade stimuli",
)
ROOMS = Study(
    name="jorgensen2011_rooms",
    credit="Jørgensen and Dau 2011",
    processing="rooms",
    scored="thresholds",
    limit="each room is worse than the last, so the order is easy; the stimuli are remade",
)

# The rise in threshold by over-subtraction factor; and by a room's T30 in seconds and C50 in dB.
RISE_BY_FACTOR = {0.5: 1.375, 1: 1.375, 2: 1.625, 4: 1.875, 8: 2.7083}
RISE_BY_ROOM = {(0.4, 0.6): 3.63, (0.7, -2.9): 4.67, (1.3, -6.6): 6.87, (2.3, -8.0): 8.29}

RATE, SNR_DB, CRITERION_DB = 16000, -3.5, -5
CONDITION = f"ssn_{SNR_DB}dB"
GRID = Gammatone(rate=RATE)
FRAMES = STFT(round(0.024 * RATE), round(0.012 * RATE))
EARLY = round(0.05 * RATE)


def subtracted(mixture: Floats, noise: Floats, factor: float) -> Floats:
    power = FRAMES.energy(mixture)
    left = np.maximum(power - factor * FRAMES.energy(noise).mean(axis=1, keepdims=True), 0)
    return FRAMES.apply(mixture, np.sqrt(left / np.maximum(power, np.finfo(np.float32).tiny)))


def room(t30: float, c50_db: float) -> Floats:
    seconds = np.arange(round(t30 * RATE)) / RATE
    response = np.random.default_rng(0).standard_normal(len(seconds)) * 10 ** (-3 * seconds / t30)
    early, late = response[:EARLY], response[EARLY:]
    return np.concatenate([early * 10 ** (c50_db / 20) / np.linalg.norm(early), late / np.linalg.norm(late)])


def _dry(data: Path, count: int) -> list[Truth]:
    stream = speech_shaped(
        background_streams(data, RATE), STREAM_SECONDS * RATE, RATE, np.random.default_rng(0)
    )
    truths = []
    for recording in in_turns(women(data))[:count]:
        speech = speech_of(recording, RATE)
        noise = at_snr(
            speech, excerpt(stream, len(speech), np.random.default_rng(seed_of(recording))), SNR_DB
        )
        truths.append(truth_of(speech, noise, recording.text, GRID, CRITERION_DB))
    return truths


def _as_they_are(name: str, score: float, truths: list[Truth]) -> Heard:
    return Heard((name, CONDITION), score, [observed(truth, truth.mixture) for truth in truths])


def _after_subtraction(data: Path, count: int) -> Iterator[Heard]:
    truths = _dry(data, count)
    yield _as_they_are(UNPROCESSED, 0, truths)
    for factor, rise in RISE_BY_FACTOR.items():
        outputs = [observed(t, subtracted(t.mixture, t.mixture - t.speech, factor)) for t in truths]
        yield Heard((f"factor {factor}", CONDITION), -rise, outputs)


def _in_rooms(data: Path, count: int) -> Iterator[Heard]:
    truths = _dry(data, count)
    yield _as_they_are(UNPROCESSED, 0, truths)
    for (t30, c50_db), rise in RISE_BY_ROOM.items():
        response = room(t30, c50_db)
        yield _as_they_are(f"T30 {t30} s", -rise, [_in_room(truth, response) for truth in truths])


def _in_room(dry: Truth, response: Floats) -> Truth:
    target, mixture = (
        oaconvolve(samples, part)[: len(samples)].astype(np.float32)
        for samples, part in ((dry.speech, response[:EARLY]), (dry.mixture, response))
    )
    return truth_of(target, mixture - target, dry.text, GRID, CRITERION_DB)


_SENTENCES = {"stoi": 80, "estoi": 80, "si_sdr": 80}
REMAKE_SUBTRACTION = Remake(RATE, _after_subtraction, _SENTENCES | {"words": 60, "pesq": 20, "dnsmos": 10})
REMAKE_ROOMS = Remake(RATE, _in_rooms, _SENTENCES)
