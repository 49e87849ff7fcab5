"""Speaker models made of Gaussian mixtures."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC
from speaker_features import FrontEnd, cepstra, once_per_recording, some_of, within_speakers

import pytest_maskbench as mb
from pytest_maskbench.reference import GmmUbm

FRAMES_A_COMPONENT = 20


@mb.speaker_model(name="gmm")
class Gmm:
    """A mixture trained on the speaker alone, against one trained on the background."""

    def __init__(self, components: int = 16, added_variance: float = 0.03) -> None:
        self.components, self.added_variance = components, added_variance

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.front = FrontEnd(background)
        anyone = self._mixture(np.vstack(self.front.background))
        self._anyone = once_per_recording(lambda audio: anyone.score(self.front.frames(audio)))

    def enroll(self, recordings: Sequence[mb.Audio]) -> GaussianMixture:
        return self._mixture(self.front.stacked(recordings))

    def score(self, mixture: GaussianMixture, audio: mb.Audio) -> float:
        return mixture.score(self.front.frames(audio)) - self._anyone(audio)

    def _mixture(self, frames: np.ndarray) -> GaussianMixture:
        components = np.clip(len(frames) // FRAMES_A_COMPONENT, 1, self.components)
        return GaussianMixture(
            components, covariance_type="diag", reg_covar=self.added_variance, tol=0.01, random_state=0
        ).fit(frames)


@mb.speaker_model(name="gmm_ubm")
class AdaptedGmm(GmmUbm):
    """A background mixture whose means are MAP-adapted to the speaker."""

    def __init__(self, components: int = 256, relevance: float = 8, subtract_mean: bool = True) -> None:
        features = partial(cepstra, subtract_mean=subtract_mean)
        super().__init__(components, relevance=relevance, most_frames=80_000, features=features)

    def fit(self, background: Sequence[mb.Audio]) -> None:
        # With more components than this, the mixture learns a small background by heart.
        self.components = min(self.components, len(background))
        super().fit(background)


@mb.speaker_model(name="gmm_ubm_normalised", norm="as", calibrate=True)
class NormalisedGmm(AdaptedGmm):
    """The GMM-UBM with adaptive S-norm, calibrated to log-likelihood ratios."""


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def supervector(gmm: GmmUbm, audio: mb.Audio) -> np.ndarray:
    """The direction in which the means move, weighted as in Campbell's divergence kernel."""
    ubm = gmm.ubm
    return unit(((gmm.enroll([audio]) - ubm.means) * np.sqrt(ubm.weights[:, None] / ubm.variances)).ravel())


@mb.speaker_model(name="supervector_svm")
class SupervectorSvm:
    """A linear SVM that parts the speaker's GMM supervectors from the background's."""

    def __init__(self, components: int = 64, relevance: float = 4) -> None:
        self.gmm = GmmUbm(components, relevance=relevance, features=cepstra)
        self._adapt = partial(supervector, self.gmm)
        self.supervector = once_per_recording(self._adapt)

    def fit(self, background: Sequence[mb.Audio]) -> None:
        self.gmm.fit(background)
        self.impostors = [self._adapt(audio) for audio in some_of(background, 1000)]

    def enroll(self, recordings: Sequence[mb.Audio]) -> tuple[np.ndarray, float]:
        vectors = np.array([*map(self._adapt, recordings), *self.impostors])
        is_speaker = np.arange(len(vectors)) < len(recordings)
        svm = SVC(kernel="precomputed", C=100).fit(vectors @ vectors.T, is_speaker)
        return svm.dual_coef_[0] @ vectors[svm.support_], svm.intercept_[0]

    def score(self, model: tuple[np.ndarray, float], audio: mb.Audio) -> float:
        normal, offset = model
        return float(normal @ self.supervector(audio) + offset)


class ProjectedSupervectors:
    """The cosine of supervectors, less the directions in which they vary most within a speaker (NAP)."""

    def __init__(self, components: int = 64, relevance: float = 4, nuisances: int = 20) -> None:
        self.gmm, self.nuisances = GmmUbm(components, relevance=relevance, features=cepstra), nuisances
        self.projected = once_per_recording(self._project)

    def fit(self, background: Sequence[mb.LabelledAudio]) -> None:
        self.gmm.fit(background)
        self.centre, deviations = within_speakers(background, partial(supervector, self.gmm))
        self.directions = np.linalg.svd(deviations, full_matrices=False)[2][: self.nuisances]

    def enroll(self, recordings: Sequence[mb.Audio]) -> np.ndarray:
        return unit(np.mean([self.projected(audio) for audio in recordings], axis=0))

    def score(self, model: np.ndarray, audio: mb.Audio) -> float:
        return float(model @ self.projected(audio))

    def _project(self, audio: mb.Audio) -> np.ndarray:
        vector = supervector(self.gmm, audio) - self.centre
        return unit(vector - self.directions @ vector @ self.directions)


def impostor_spread(system: GmmUbm | ProjectedSupervectors, recordings: Sequence[mb.LabelledAudio]) -> float:
    """The standard deviation of the scores between recordings of different speakers."""
    models = [(audio.speaker, system.enroll([audio])) for audio in recordings]
    trials = ((model, audio) for audio in recordings for speaker, model in models if speaker != audio.speaker)
    return float(np.std([system.score(model, audio) for model, audio in trials]))


@mb.speaker_model(name="fusion", norm="as")
class Fusion:
    """GMM-UBMs with and without mean subtraction, and projected supervectors, summed under AS-norm."""

    def __init__(self) -> None:
        self.systems: list[GmmUbm | ProjectedSupervectors] = [
            AdaptedGmm(),
            AdaptedGmm(128, subtract_mean=False),
            ProjectedSupervectors(),
        ]

    def fit(self, background: Sequence[mb.LabelledAudio]) -> None:
        few = list(some_of(background, 60))
        if len({audio.speaker for audio in few}) < 2:
            raise ValueError("this model needs two or more background speakers. Add some to 'background:'.")
        for system in self.systems:
            system.fit(background)
        self.spreads = [impostor_spread(system, few) for system in self.systems]

    def enroll(self, recordings: Sequence[mb.Audio]) -> list[np.ndarray]:
        return [system.enroll(recordings) for system in self.systems]

    def score(self, models: list[np.ndarray], audio: mb.Audio) -> float:
        parts = zip(self.systems, models, self.spreads, strict=True)
        return sum(system.score(model, audio) / spread for system, model, spread in parts)
