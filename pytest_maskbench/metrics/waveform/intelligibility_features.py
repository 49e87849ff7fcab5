"""Three things about an output that bear on whether listeners understand it.

All are computed on STOI's band envelopes: 15 one-third-octave bands from 150 Hz, a frame every 12.8 ms, with
the speech's pauses removed. So they do not depend on the grid that a mask was made on.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter, uniform_filter1d

from pytest_maskbench.arrays import Bools, Floats

# Of these constants, only the first two were chosen against listeners' scores.
FULL_GAIN_PERCENTILE = 99
FASTEST = 5  # frames, or 64 ms: quicker changes are averaged away
SLOWEST = 30  # frames, or 384 ms, as in STOI: slower changes are taken out
PATCH = (3, 5)  # bands and frames: an octave by 64 ms, about a formant of one speech sound
LOUDNESS_EXPONENT = 0.6  # Stevens's law, for sound pressure
SPEECH_SHARE = 0.24  # of a unit's energy, at a local SNR of -5 dB
EMPTY = 1e-3  # what lies 60 dB below the strongest band is leakage, and must not be scaled up


@dataclass(frozen=True)
class Envelopes:
    """Band magnitudes of shape (bands, frames), on one scale."""

    speech: Floats
    mixture: Floats
    output: Floats
    gain: Floats  # the output over the mixture, from 0 to 1

    @classmethod
    def of(cls, speech: Floats, mixture: Floats, output: Floats) -> Self:
        """Each band of `output` is scaled so that its least attenuated units match the mixture.

        That undoes any level, and any fixed filter: neither changes a band's SNR.
        """
        speech, mixture, output = (np.asarray(bands, float) for bands in (speech, mixture, output))
        floor = EMPTY * mixture.max()
        gain = output / np.maximum(mixture, floor)
        full, loud = np.percentile([gain, mixture], FULL_GAIN_PERCENTILE, axis=2, keepdims=True)
        highest = full.max() or gain.max() or 1.0
        # A band that the mixture leaves empty shows nothing of the filter.
        full = np.where(loud > floor, np.maximum(full, EMPTY * highest), highest)
        return cls(speech, mixture, output / full, np.minimum(gain / full, 1))

    @property
    def holds_speech(self) -> Bools:
        return self.speech**2 > SPEECH_SHARE * self.mixture**2


def likeness(envelopes: Envelopes, fastest: int = FASTEST) -> float:
    """The correlation of the speech's and the output's changes of spectral shape, at the pace of syllables.

    As in ESTOI, every band counts alike and a change common to all bands does not count.
    """
    shapes = []
    for bands in (envelopes.speech, envelopes.output):
        change = modulation(smoothed(bands, fastest))
        spread = change.std(axis=1, keepdims=True)
        change /= np.maximum(spread, EMPTY * spread.max() or 1)
        shapes.append(change - change.mean(axis=0))
    return float(correlation(*shapes))


def speech_lost(envelopes: Envelopes) -> float:
    """The share of the speech's loudness that is missing over whole patches. Listeners bridge small holes."""
    speech = loudness(envelopes.speech)
    return share(np.maximum(over_patches(speech - loudness(envelopes.output)), 0), speech)


def patchiness(envelopes: Envelopes) -> float:
    """How much the gain varies from patch to patch for no reason in the speech: such patches pass for speech.

    It is the sum of two RMS values, one over the units that hold speech and one over the rest.
    """
    stray, speech = over_patches(stray_gain(envelopes)), envelopes.holds_speech
    return float(sum(np.sqrt(np.mean(stray[units] ** 2)) for units in (speech, ~speech) if units.any()))


def stray_gain(envelopes: Envelopes) -> Floats:
    """Each unit's gain, less the mean gain of its class: the units that hold speech, or the rest."""
    classes = envelopes.holds_speech.astype(np.intp)
    totals = np.bincount(classes.ravel(), envelopes.gain.ravel())
    return envelopes.gain - (totals / np.maximum(np.bincount(classes.ravel()), 1))[classes]


def smoothed(bands: Floats, frames: int) -> Floats:
    """The running RMS. A running sum can round to just below zero, hence `abs`."""
    return np.sqrt(np.abs(uniform_filter1d(bands**2, frames)))


def modulation(bands: Floats) -> Floats:
    return bands - uniform_filter1d(bands, SLOWEST)


def over_patches(values: Floats) -> Floats:
    return uniform_filter(values, PATCH)


def loudness(bands: Floats) -> Floats:
    return bands**LOUDNESS_EXPONENT


def share(part: Floats, whole: Floats) -> float:
    """The ratio of two norms, or 0 if `whole` is all zeros."""
    return float(np.linalg.norm(part) / (np.linalg.norm(whole) or np.inf))


def correlation(first: Floats, second: Floats, axis: int | None = None) -> Floats:
    """Of values whose mean is already removed. 0 where either is flat."""
    norms = np.sqrt((first**2).sum(axis) * (second**2).sum(axis))
    return (first * second).sum(axis) / np.where(norms > 0, norms, 1)
