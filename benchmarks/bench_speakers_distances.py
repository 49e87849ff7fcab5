"""Speaker models that measure distances between frames: templates, neighbours and codebooks."""

from collections.abc import Sequence

import numba
import numpy as np
from speaker_features import PHRASE_RANGE_DB, FrontEnd, once_per_recording, stretched

import pytest_maskbench as mb

TEMPLATE_FRAMES = 48, 128
COHORT_FRAMES = 2000


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between every pair of rows."""
    distances = (-2 * first) @ second.T
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return distances


@numba.njit(cache=True)
def warped_cost(costs: np.ndarray) -> float:
    """The mean cost of the best path with slopes from 1/2 to 2: Sakoe and Chiba's (1978) symmetric P = 1."""
    rows, columns = costs.shape
    totals = np.full((rows + 1, columns + 1), np.inf)
    totals[0, 0] = 0
    for row in range(rows):
        for column in range(columns):
            cost = costs[row, column]
            best = totals[row, column] + cost
            if row and column:
                wide = totals[row, column - 1] + 2 * costs[row, column - 1]
                tall = totals[row - 1, column] + 2 * costs[row - 1, column]
                best = min(best, wide, tall)
            totals[row + 1, column + 1] = best + cost
    return totals[-1, -1] / (rows + columns)


@mb.speaker_model(name="dtw")
class Templates:
    """The time-warped distance to the nearest template, against background frames; for fixed phrases."""

    def __init__(self, lifter: float = 0.5) -> None:
        self.lifter = lifter

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background, range_db=PHRASE_RANGE_DB)
        frames = np.vstack(self.front.background)
        # The low cepstra and their deltas say most about which sound is spoken.
        orders = np.resize(np.arange(1, 1 + -(-frames.shape[1] // 2), dtype=np.float32), frames.shape[1])
        self.weights = orders**-self.lifter
        self.cohort = self._directions(stretched(frames, COHORT_FRAMES))
        self._analysed = once_per_recording(self._analyse)

    def enroll(self, recordings: Sequence[mb.Audio]) -> np.ndarray:
        """Templates and tests are stretched to one length, so the slope limits always leave a path."""
        takes = [self._directions(self.front.frames(audio)) for audio in recordings]
        length = int(np.clip(np.mean([len(take) for take in takes]), *TEMPLATE_FRAMES))
        return np.stack([stretched(take, length) for take in takes])

    def score(self, templates: np.ndarray, audio: mb.Audio) -> float:
        test, to_anyone = self._analysed(audio)
        costs = 1 - templates @ stretched(test, templates.shape[1]).T
        return to_anyone - min(map(warped_cost, costs))

    def _analyse(self, audio: mb.Audio) -> tuple[np.ndarray, float]:
        test = self._directions(self.front.frames(audio))
        return test, float(1 - (test @ self.cohort.T).max(axis=1).mean())

    def _directions(self, frames: np.ndarray) -> np.ndarray:
        weighted = frames * self.weights
        return weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(1e-6)


def spacing(frames: np.ndarray) -> float:
    """The mean squared distance from a frame to the nearest other one."""
    distances = squared_distances(frames, frames)
    np.fill_diagonal(distances, np.inf)
    return float(distances.min(axis=1).mean()) if len(frames) > 1 else 0.0


def mutual_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The mean squared distance to the nearest frame of the other set, summed over both directions."""
    distances = squared_distances(first, second)
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean())


@mb.speaker_model(name="nearest_neighbours")
class Higgins:
    """Higgins' measure: nearest-neighbour distances between two sets of frames, less those within each."""

    def __init__(self, step: int = 4) -> None:
        self.step = step

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background, self.step)
        self._spacing = once_per_recording(lambda audio: spacing(self.front.frames(audio)))

    def enroll(self, recordings: Sequence[mb.Audio]) -> tuple[np.ndarray, float]:
        frames = self.front.stacked(recordings)
        return frames, spacing(frames)

    def score(self, model: tuple[np.ndarray, float], audio: mb.Audio) -> float:
        enrolled, enrolled_spacing = model
        return enrolled_spacing + self._spacing(audio) - mutual_distance(enrolled, self.front.frames(audio))


def lbg(frames: np.ndarray, size: int, iterations: int = 5) -> np.ndarray:
    """Linde, Buzo and Gray's codebook: split every codeword and refine by k-means, until there are `size`."""
    codebook, nudge = frames.mean(axis=0, keepdims=True), frames.std(axis=0) / 100
    while 2 * len(codebook) <= min(size, len(frames)):
        codebook = np.vstack([codebook - nudge, codebook + nudge])
        for _ in range(iterations):
            nearest = squared_distances(frames, codebook).argmin(axis=1)
            for cell in np.unique(nearest):
                codebook[cell] = frames[nearest == cell].mean(axis=0)
    return codebook


def distortion(codebook: np.ndarray, frames: np.ndarray) -> float:
    return float(squared_distances(codebook, frames).min(axis=0).mean())


@mb.speaker_model(name="vq")
class Codebook:
    """The quantisation error of the speaker's LBG codebook, against that of a background codebook."""

    def __init__(self, size: int = 128) -> None:
        self.size = size

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background)
        anyone = lbg(np.vstack(self.front.background), self.size)
        self._anyone = once_per_recording(lambda audio: distortion(anyone, self.front.frames(audio)))

    def enroll(self, recordings: Sequence[mb.Audio]) -> np.ndarray:
        return lbg(self.front.stacked(recordings), self.size)

    def score(self, codebook: np.ndarray, audio: mb.Audio) -> float:
        return self._anyone(audio) - distortion(codebook, self.front.frames(audio))
