"""The GMM-UBM of Reynolds, Quatieri and Dunn (2000): one background mixture, adapted to each speaker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.errors import InputError
from pytest_maskbench.reference.features import mfcc
from pytest_maskbench.threads import one_thread

MOST_RECORDINGS = 1000
# As in the paper, a frame is scored on only this many components.
SHORTLIST = 5
# Within this, float32's exponential is finite and never denormal, which would be slow.
EXP_LIMIT = 50
SPLIT_DEVIATIONS = 0.2
ADDED_VARIANCE = 1e-3
FRAMES_IN_A_BLOCK = 2048


@dataclass(frozen=True)
class Ubm:
    """A mixture of Gaussians with diagonal covariances: (components,) and twice (components, dims)."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def grown(cls, frames: Floats, components: int, iterations: int) -> "Ubm":
        """By splitting one Gaussian again and again, with EM after each split.

        Nothing is drawn at random. A random start would turn another machine's rounding into another
        model, and move every mask's EER by points.
        """
        ubm = cls(
            np.ones(1), frames.mean(axis=0, keepdims=True), frames.var(axis=0, keepdims=True) + ADDED_VARIANCE
        )
        blocks = list(map(_powers, np.array_split(frames, 1 + len(frames) // FRAMES_IN_A_BLOCK)))
        while len(ubm.weights) < components:
            ubm = ubm._split(min(len(ubm.weights), components - len(ubm.weights)))
            for _ in range(iterations):
                ubm = ubm._refitted(blocks)
        return ubm

    def _split(self, count: int) -> "Ubm":
        """The first `count` components each become two, a little apart."""
        parents = np.r_[: len(self.weights), :count]
        sides = np.r_[np.ones(count), np.zeros(len(self.weights) - count), -np.ones(count)]
        means = self.means[parents] + SPLIT_DEVIATIONS * sides[:, None] * np.sqrt(self.variances[parents])
        return Ubm(self.weights[parents] / (1 + np.abs(sides)), means, self.variances[parents])

    def _refitted(self, blocks: Sequence[Floats]) -> "Ubm":
        sums = np.zeros(self._coefficients.shape)
        for powers in blocks:
            sums += np.exp(self._log_posteriors_of(powers)) @ powers
        counts = sums[:, :1] + 1e-6
        means, squares = np.hsplit(sums[:, 1:] / counts, 2)
        return Ubm(counts[:, 0] / counts.sum(), means, np.maximum(squares - means**2, 0) + ADDED_VARIANCE)

    @cached_property
    def _coefficients(self) -> Floats:
        """Of 1, x and x squared, in each component's log density."""
        precisions = 1 / self.variances
        spread = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        constant = np.log(self.weights) - spread.sum(axis=1) / 2
        return np.column_stack([constant, self.means * precisions, -precisions / 2]).astype(np.float32)

    def log_posteriors(self, frames: Floats) -> Floats:
        """(components, frames)."""
        return self._log_posteriors_of(_powers(frames))

    def _log_posteriors_of(self, powers: Floats) -> Floats:
        joint = self._coefficients @ powers.T
        joint = np.maximum(joint - joint.max(axis=0), -EXP_LIMIT)
        return joint - np.log(np.exp(joint).sum(axis=0))

    def adapted_means(self, frames: Floats, relevance: float) -> Floats:
        """Each mean moves towards that of its n frames, by n / (n + relevance)."""
        posteriors = np.exp(self.log_posteriors(frames))
        return (posteriors @ frames + relevance * self.means) / (posteriors.sum(axis=1)[:, None] + relevance)

    def changes(self, means: Floats) -> Floats:
        """What other means add to each component's log density, as coefficients of 1 and x."""
        slopes = (means - self.means) / self.variances
        constant = -(slopes * (means + self.means)).sum(axis=-1, keepdims=True) / 2
        return np.concatenate([constant, slopes], axis=-1, dtype=np.float32)

    def shortlist(self, frames: Floats) -> tuple[Floats, Ints, Floats]:
        """Each frame after a 1, its likeliest components, and their shares of its likelihood."""
        log_posteriors = np.ascontiguousarray(self.log_posteriors(frames).T)
        rows, likeliest, shares = np.arange(len(frames)), [], []
        for _ in range(min(SHORTLIST, len(self.weights))):
            likeliest.append(best := log_posteriors.argmax(axis=1))
            shares.append(np.exp(log_posteriors[rows, best]))
            log_posteriors[rows, best] = -np.inf
        return _with_ones(frames), np.stack(likeliest), np.stack(shares) / sum(shares)


def _with_ones(frames: Floats) -> Floats:
    return np.hstack([np.ones((len(frames), 1), np.float32), frames], dtype=np.float32)


def _powers(frames: Floats) -> Floats:
    return np.hstack([_with_ones(frames), frames**2], dtype=np.float32)


def _log_ratios(changes: Floats, terms: Floats, likeliest: Ints, shares: Floats) -> Floats:
    """A frame's likelihood ratio is the mean of its components' ratios, weighted by their shares."""
    ratios = np.empty((len(changes), *likeliest.shape), np.float32)
    _component_log_ratios(changes, terms, likeliest, ratios)
    np.exp(ratios.clip(-EXP_LIMIT, EXP_LIMIT, out=ratios), out=ratios)
    ratios *= shares
    return np.log(ratios.sum(axis=1)).mean(axis=1, dtype=np.float64)


@kernel
def _component_log_ratios(changes: Floats, terms: Floats, likeliest: Ints, out: Floats) -> None:
    for model in range(len(changes)):
        for rank in range(len(likeliest)):
            for frame in range(len(terms)):
                component, total = likeliest[rank, frame], np.float32(0)
                for term in range(terms.shape[1]):
                    total += changes[model, component, term] * terms[frame, term]
                out[model, rank, frame] = total


class GmmUbm:
    """GMM-UBM on MFCCs, with MAP adaptation of the means."""

    ubm: Ubm

    def __init__(
        self,
        components: int = 64,
        *,
        relevance: float = 16,
        iterations: int = 10,
        most_frames: int = 40_000,
        features: Callable[[Floats, int], Floats] = mfcc,
    ) -> None:
        """`iterations` of EM follow each split, on at most `most_frames` frames of the background."""
        self.components = components
        self.relevance = relevance
        self.iterations = iterations
        self.most_frames = most_frames
        self.features = features
        self._analysed = lru_cache(maxsize=1)(self._analyse)

    def fit(self, background: Sequence[Audio]) -> None:
        with one_thread():
            frames = self._training_frames(background)
            self.ubm = Ubm.grown(frames, min(self.components, len(frames)), self.iterations)
        self._analysed.cache_clear()

    def enroll(self, recordings: Sequence[Audio]) -> Floats:
        """The speaker's means: (components, dims)."""
        frames = np.vstack([self.features(audio.samples, audio.rate) for audio in recordings])
        return self.ubm.adapted_means(frames, self.relevance)

    def score(self, model: Floats, audio: Audio) -> float:
        return _log_ratios(self.ubm.changes(model[None]), *self._analysed(audio)).item()

    def scores(self, changes: Floats, audio: Audio) -> Floats:
        """Against many models at once. `changes` is `ubm.changes` of their stacked means."""
        return _log_ratios(changes, *self._analyse(audio))

    def _analyse(self, audio: Audio) -> tuple[Floats, Ints, Floats]:
        return self.ubm.shortlist(self.features(audio.samples, audio.rate))

    def _training_frames(self, background: Sequence[Audio]) -> Floats:
        if not len(background):
            raise InputError("A GMM-UBM needs background speech. Add 'background:' to the suite.")
        chosen = background[:: -(-len(background) // min(MOST_RECORDINGS, self.most_frames))]
        share = self.most_frames // len(chosen)
        kept = []
        for audio in chosen:
            frames = self.features(audio.samples, audio.rate)
            kept.append(frames[np.linspace(0, len(frames) - 1, min(share, len(frames))).astype(int)])
        return np.vstack(kept)
