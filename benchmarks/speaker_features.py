"""The front end that the classical speaker models share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

import pytest_maskbench as mb
from pytest_maskbench.reference import mfcc

T = TypeVar("T")

SPEECH_RANGE_DB = 50
# A path must explain every frame, so phrase models drop the silence and breath around the words.
PHRASE_RANGE_DB = 30

cepstra = partial(mfcc, bands=24, speech_range_db=SPEECH_RANGE_DB)


def stretched(frames: np.ndarray, length: int) -> np.ndarray:
    """With frames repeated or dropped evenly."""
    return frames[np.linspace(0, len(frames) - 1, length).round().astype(int)]


def once_per_recording(analyse: Callable[[mb.Audio], T]) -> Callable[[mb.Audio], T]:
    """A test recording is the same object for every model that it meets, so its analysis can be kept."""
    known: WeakKeyDictionary[mb.Audio, T] = WeakKeyDictionary()

    def cached(audio: mb.Audio) -> T:
        if audio not in known:
            known[audio] = analyse(audio)
        return known[audio]

    return cached


def some_of(background: Sequence[T], most: int) -> Sequence[T]:
    """Recordings from all through the background, however large it is."""
    if not background:
        raise ValueError("this model needs background speech. Add 'background:' to the suite.")
    return background[:: -(-len(background) // most)]


def within_speakers(
    background: Sequence[mb.LabelledAudio], embed: Callable[[mb.Audio], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the background's vectors, and how each departs from its own speaker's mean."""
    labelled = [(audio.speaker, embed(audio)) for audio in some_of(background, 1000)]
    speakers, vectors = map(np.array, zip(*labelled, strict=True))
    centre = vectors.mean(axis=0)
    for speaker in np.unique(speakers):
        vectors[speakers == speaker] -= vectors[speakers == speaker].mean(axis=0)
    return centre, vectors


class FrontEnd:
    """Every `step`-th frame of cepstra and deltas, scaled to unit variance on the background."""

    def __init__(
        self, background: Sequence[mb.Audio], step: int = 1, range_db: float = SPEECH_RANGE_DB
    ) -> None:
        def unscaled(audio: mb.Audio) -> np.ndarray:
            return cepstra(audio.samples, audio.rate, speech_range_db=range_db)[::step]

        recordings = [unscaled(audio) for audio in some_of(background, 200)]
        scale = np.vstack(recordings).std(axis=0)
        self.background = [frames / scale for frames in recordings]
        self.frames = once_per_recording(lambda audio: unscaled(audio) / scale)

    def stacked(self, recordings: Sequence[mb.Audio]) -> np.ndarray:
        return np.vstack([self.frames(audio) for audio in recordings])
