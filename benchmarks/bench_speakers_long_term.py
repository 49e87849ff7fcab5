"""A speaker as long-term averages, which ignore what is said and when."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft
from sklearn.covariance import ShrunkCovariance
from speaker_features import cepstra, within_speakers

import pytest_maskbench as mb

LOWEST_PITCH_HZ, HIGHEST_PITCH_HZ = 60, 400


def median_pitch(samples: np.ndarray, rate: int) -> float:
    """In Hz, from the autocorrelation peaks of the most strongly periodic third of the 50 ms frames."""
    length, shortest, longest = rate // 20, rate // HIGHEST_PITCH_HZ, rate // LOWEST_PITCH_HZ
    frames = sliding_window_view(np.pad(samples, (0, length)), length)[:: length // 2]
    correlations = irfft(np.abs(rfft(frames, 2 * length)) ** 2)[:, shortest:longest]
    voiced = correlations[np.argsort(correlations.max(axis=1))[2 * len(frames) // 3 :]]
    return float(np.median(rate / (shortest + voiced.argmax(axis=1))))


def averages(audio: mb.Audio) -> np.ndarray:
    """The mean cepstrum is the long-term spectrum, so here it is not subtracted."""
    spectrum = cepstra(audio.samples, audio.rate, deltas=False, subtract_mean=False).mean(axis=0)
    return np.append(spectrum, np.log(median_pitch(audio.samples, audio.rate)))


@mb.speaker_model(name="spectrum_and_pitch")
class LongTerm:
    """The long-term spectrum and median pitch, whitened by how they vary within background speakers."""

    def __init__(self, shrinkage: float = 0.1) -> None:
        self.shrinkage = shrinkage

    def fit(self, background: Sequence[mb.LabelledAudio]) -> None:
        self.centre, vectors = within_speakers(background, averages)
        scale = vectors.std(axis=0)
        precision = ShrunkCovariance(shrinkage=self.shrinkage).fit(vectors / scale).precision_
        self.whitening = np.linalg.cholesky(precision) / scale[:, None]

    def __call__(self, audio: mb.Audio) -> np.ndarray:
        return (averages(audio) - self.centre) @ self.whitening
