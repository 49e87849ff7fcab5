"""Drawn masks, and real speech in babble, for the tests of grids and mask measures."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.io
import soundfile
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.metrics.mask.agreement import ideal_mask

RATE = 16_000
GRID = Gammatone()

mask_pairs = array_shapes(min_dims=2, max_dims=2, max_side=9).flatmap(
    lambda shape: st.tuples(*[arrays(bool, shape, fill=st.nothing())] * 2)
)


def draw(*rows):
    return np.array([[unit == "#" for unit in row] for row in rows])


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def error_db(signal, expected):
    return 10 * np.log10(np.sum((signal - expected) ** 2, dtype=float) / np.sum(expected**2) + 1e-30)


@dataclass(frozen=True)
class Scene:
    speech: np.ndarray
    babble: np.ndarray

    @property
    def mixture(self):
        return self.speech + self.babble

    def ideal(self, criterion_db=-5):
        return ideal_mask(GRID.energy(self.speech), GRID.energy(self.babble), criterion_db)

    def masked(self, criterion_db=-5):
        return GRID.apply(self.mixture, self.ideal(criterion_db))


@cache
def scenes(real_data):
    """Ten test-clean talkers, each in the babble of twelve dev-clean talkers at -5 dB."""

    def first_utterances(subset, count):
        speakers = sorted((real_data / "LibriSpeech" / subset).iterdir())[:count]
        return [soundfile.read(min(speaker.glob("*/*.flac")))[0] for speaker in speakers]

    others, made = first_utterances("dev-clean", 12), []
    for speech in first_utterances("test-clean", 10):
        babble = sum(np.resize(np.roll(v, 5000 * i), len(speech)) / v.std() for i, v in enumerate(others))
        made.append(Scene(speech, babble * speech.std() / babble.std() * 10 ** (5 / 20)))
    return made


def example_masks(real_data):
    """Kressner and Rozell's 60 ideal masks and a classifier's estimates of them, as MATLAB cell arrays."""
    cells = scipy.io.loadmat(real_data / "listeners" / "example_masks.mat")
    return cells["mask_ideal"], cells["mask_gmm"]
