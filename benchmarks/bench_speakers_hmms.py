"""Hidden Markov speaker models, with one diagonal Gaussian a state. They need hmmlearn."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numba
import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from speaker_features import PHRASE_RANGE_DB, FrontEnd, once_per_recording, stretched

import pytest_maskbench as mb
from pytest_maskbench.reference import Ubm

MOST_STATES = 32
BACKGROUND_FRAMES = 20_000


def hmm_of(start: np.ndarray, transitions: np.ndarray, means: np.ndarray, **training: Any) -> GaussianHMM:
    """With unit variances, which are the background's own after the front end."""
    hmm = GaussianHMM(len(start), init_params="", **training)
    hmm.n_features = means.shape[1]
    hmm.startprob_, hmm.transmat_, hmm.means_, hmm.covars_ = start, transitions, means, np.ones(means.shape)
    return hmm


def baum_welch(hmm: GaussianHMM, recordings: Sequence[np.ndarray], iterations: int) -> GaussianHMM:
    frames, lengths = np.vstack(recordings).astype(np.float64), list(map(len, recordings))
    # A step at a time: with priors the likelihood may fall, and hmmlearn would then stop early.
    for _ in range(iterations):
        hmm.set_params(n_iter=1).fit(frames, lengths)
    return hmm


def per_frame(hmm: GaussianHMM, frames: np.ndarray) -> float:
    """The log-likelihood of the best path, over the number of frames."""
    return hmm.decode(frames)[0] / len(frames)


@numba.njit(cache=True)
def forced_path(densities: np.ndarray) -> tuple[float, np.ndarray]:
    """Viterbi on (frames, states), through every state from first to last: the total and the path.

    Staying and moving on are equally likely, so no path is favoured. hmmlearn cannot fix the last state.
    """
    frames, states = densities.shape
    totals = np.full((frames + 1, states + 1), -np.inf)
    totals[0, 0] = 0
    for frame in range(frames):
        for state in range(states):
            before = max(totals[frame, state], totals[frame, state + 1])
            totals[frame + 1, state + 1] = before + densities[frame, state]
    path, state = np.empty(frames, np.int64), states - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= totals[frame, state] > totals[frame, state + 1]
    return totals[-1, -1], path


def log_densities(frames: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """(frames, Gaussians)."""
    constants = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
    return frames @ (means / variances).T - (frames**2 @ (1 / variances).T + constants) / 2


@mb.speaker_model(name="hmm_left_to_right")
class LeftToRight:
    """A chain of states that a recording must pass through, against a background GMM; for fixed phrases."""

    def __init__(self, frames_a_state: int = 4, relevance: float = 1.5, components: int = 32) -> None:
        self.frames_a_state, self.relevance, self.components = frames_a_state, relevance, components

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background, range_db=PHRASE_RANGE_DB)
        frames = np.vstack(self.front.background)
        self.ubm = Ubm.grown(frames[:: max(1, len(frames) // BACKGROUND_FRAMES)], self.components, 5)
        self._anyone = once_per_recording(self._background_density)

    def enroll(self, recordings: Sequence[mb.Audio]) -> tuple[np.ndarray, np.ndarray]:
        """The states' means and variances, by Viterbi training from equal shares of every recording."""
        takes = [self.front.frames(audio) for audio in recordings]
        lengths = [len(frames) for frames in takes]
        states = int(np.clip(np.mean(lengths) / self.frames_a_state, 1, min(MOST_STATES, *lengths)))
        chain = self._adapted(takes, [np.arange(length) * states // length for length in lengths])
        for _ in range(3):
            chain = self._adapted(takes, [forced_path(log_densities(frames, *chain))[1] for frames in takes])
        return chain

    def score(self, chain: tuple[np.ndarray, np.ndarray], audio: mb.Audio) -> float:
        densities = log_densities(self.front.frames(audio), *chain)
        # A recording with fewer frames than there are states is slowed down until it has a path.
        densities = stretched(densities, max(densities.shape))
        return forced_path(densities)[0] / len(densities) - self._anyone(audio)

    def _adapted(self, takes: list[np.ndarray], paths: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """MAP estimates, whose prior is the background: mean 0 and variance 1 after the front end."""
        frames, path = np.vstack(takes), np.concatenate(paths)
        members = (np.unique(path)[:, None] == path).astype(np.float32)
        counts = members.sum(axis=1, keepdims=True) + self.relevance
        means = members @ frames / counts
        return means, (members @ (frames - means[path]) ** 2 + self.relevance) / counts

    def _background_density(self, audio: mb.Audio) -> float:
        densities = log_densities(self.front.frames(audio), self.ubm.means, self.ubm.variances)
        return float(logsumexp(densities, axis=1, b=self.ubm.weights).mean())


@mb.speaker_model(name="hmm_ergodic")
class Ergodic:
    """A fully connected background HMM whose means are MAP-adapted to the speaker."""

    def __init__(self, states: int = 32, relevance: float = 8, step: int = 3) -> None:
        self.states, self.relevance, self.step = states, relevance, step

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background, self.step)
        means = KMeans(self.states, random_state=0).fit(np.vstack(self.front.background)).cluster_centers_
        uniform = np.full((self.states, self.states), 1 / self.states)
        # The prior adds one to every count, so that no transition becomes impossible.
        untrained = hmm_of(uniform[0], uniform, means, params="tmc", transmat_prior=2)
        self.anyone = baum_welch(untrained, self.front.background, 5)
        self._anyone = once_per_recording(lambda audio: per_frame(self.anyone, self.front.frames(audio)))

    def enroll(self, recordings: Sequence[mb.Audio]) -> GaussianHMM:
        hmm = deepcopy(self.anyone)
        hmm.set_params(params="m", means_prior=self.anyone.means_, means_weight=self.relevance)
        return baum_welch(hmm, [self.front.frames(audio) for audio in recordings], 1)

    def score(self, hmm: GaussianHMM, audio: mb.Audio) -> float:
        return per_frame(hmm, self.front.frames(audio)) - self._anyone(audio)
