"""Every candidate feature, under the cause of lost words that it is meant to measure.

The pool was designed with all the listeners' scores in view; docs/listeners.md says what that costs.
Each feature is a function of the band envelopes, so any of them is cheap enough to ship.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.ndimage import uniform_filter1d

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.metrics.waveform.intelligibility_features import (
    FASTEST,
    SLOWEST,
    SPEECH_SHARE,
    Envelopes,
    correlation,
    likeness,
    loudness,
    modulation,
    over_patches,
    patchiness,
    share,
    smoothed,
    speech_lost,
    stray_gain,
)
from pytest_maskbench.metrics.waveform.stoi_segments import (
    Segments,
    clipped_correlation,
    spectral_correlation,
)

Feature = Callable[[Envelopes], float]

# The Speech Intelligibility Index's weights for one-third-octave bands from 160 Hz to 4 kHz (ANSI S3.5).
IMPORTANCE = np.array([83, 95, 150, 289, 440, 578, 653, 711, 818, 844, 882, 898, 868, 844, 771])
TINY = 1e-30


def _running(speech: Floats, output: Floats) -> Floats:
    """The correlation in each band over each of STOI's segments."""
    sums = np.cumsum([speech, output, speech**2, output**2, speech * output], axis=2)
    sums = np.pad(sums, ((0, 0), (0, 0), (1, 0)))
    x, y, xx, yy, xy = (sums[..., SLOWEST:] - sums[..., :-SLOWEST]) / SLOWEST
    return (xy - x * y) / np.sqrt(np.maximum((xx - x * x) * (yy - y * y), TINY))


def _by_band(correlations: Floats, weights: Floats | None = None) -> float:
    return float(np.average(correlations, weights=weights))


# Functions of the speech's and the output's envelopes. Each is tried with and without smoothing in time.
_CORRELATIONS: dict[str, Callable[[Floats, Floats], float]] = {
    "stoi": lambda x, y: clipped_correlation(Segments.of(x), Segments.of(y)),
    "estoi": lambda x, y: spectral_correlation(Segments.of(x), Segments.of(y)),
    "unclipped": lambda x, y: _by_band(_running(x, y).mean(axis=1)),
    "unclipped_weighted": lambda x, y: _by_band(_running(x, y).mean(axis=1), IMPORTANCE),
    "bands": lambda x, y: _by_band(correlation(modulation(x), modulation(y), 1)),
    "bands_weighted": lambda x, y: _by_band(correlation(modulation(x), modulation(y), 1), IMPORTANCE),
    "whole": lambda x, y: float(correlation(modulation(x), modulation(y))),
}


def _after_smoothing(measure: Callable[[Floats, Floats], float], frames: int, e: Envelopes) -> float:
    return measure(smoothed(e.speech, frames), smoothed(e.output, frames))


def _loudness_by_segment(e: Envelopes) -> Floats:
    return _running(loudness(e.speech), loudness(e.output)).mean(axis=0)


def _syllabic(bands: Floats) -> Floats:
    return uniform_filter1d(loudness(bands), FASTEST) - uniform_filter1d(loudness(bands), SLOWEST)


def _added_modulation(e: Envelopes) -> float:
    """The share of the output's modulation that neither the speech's nor the mixture's accounts for."""
    sources, output = np.stack([_syllabic(e.speech), _syllabic(e.mixture)], axis=1), _syllabic(e.output)
    products = sources @ output[:, :, None]
    weights = np.linalg.pinv(sources @ sources.mT, hermitian=True) @ products
    explained = (weights * products).sum(axis=(1, 2)) / ((output**2).sum(axis=1) + TINY)
    return float(np.sqrt(np.maximum(1 - explained, 0).mean()))


def _excess(e: Envelopes) -> Floats:
    return loudness(e.output) - loudness(e.speech)


def _contrast(e: Envelopes, values: Array) -> float:
    """The mean over the units that hold speech, less the mean over the rest."""
    hit, false_alarm = (values[u].sum() / max(u.sum(), 1) for u in (e.holds_speech, ~e.holds_speech))
    return float(hit - false_alarm)


def _gain_correlation(e: Envelopes) -> float:
    gain, ideal = over_patches(e.gain), over_patches(e.holds_speech.astype(float))
    return float(correlation(gain - gain.mean(), ideal - ideal.mean()))


# The speech's pattern no longer shows in the output.
PATTERN: dict[str, Feature] = {
    **{name: partial(_after_smoothing, measure, 1) for name, measure in _CORRELATIONS.items()},
    **{f"{name}_slow": partial(_after_smoothing, m, FASTEST) for name, m in _CORRELATIONS.items()},
    "likeness": likeness,
    "likeness_fast": partial(likeness, fastest=1),
    "loudness": lambda e: _loudness_by_segment(e).mean(),
    "worse_segments": lambda e: float(np.percentile(_loudness_by_segment(e), 25)),
    "loudness_modulation": lambda e: float(correlation(_syllabic(e.speech), _syllabic(e.output))),
}
# Speech is taken away, or noise is left in.
BALANCE: dict[str, Feature] = {
    "speech_lost": speech_lost,
    "speech_lost_by_unit": lambda e: np.maximum(-_excess(e), 0).sum() / loudness(e.speech).sum(),
    "noise_kept": lambda e: share(np.maximum(over_patches(_excess(e)), 0), loudness(e.output)),
    "noise_kept_by_unit": lambda e: np.maximum(_excess(e), 0).sum() / loudness(e.output).sum(),
    "band_hit_minus_fa": lambda e: _contrast(e, e.gain**2 > SPEECH_SHARE),
    "gain_contrast": lambda e: _contrast(e, e.gain),
    "gain_correlation": _gain_correlation,
}
# The processing makes a pattern of its own.
ARTEFACTS: dict[str, Feature] = {
    "patchiness": patchiness,
    "patchiness_pooled": lambda e: over_patches(stray_gain(e)).std(),
    "patchiness_by_unit": lambda e: stray_gain(e).std(),
    "patchiness_regressed": lambda e: over_patches(e.gain).std() * np.sqrt(1 - _gain_correlation(e) ** 2),
    "error_coherence": lambda e: over_patches(stray_gain(e)).var() / (stray_gain(e).var() + 1e-9),
    "added_modulation": _added_modulation,
}
POOL = PATTERN | BALANCE | ARTEFACTS
# A model must give these a negative weight, and the others a positive one.
HARMFUL = {"speech_lost", "speech_lost_by_unit", "noise_kept", "noise_kept_by_unit", *ARTEFACTS}
FIRST_POOL = (
    *("stoi", "estoi", "loudness", "worse_segments", "loudness_modulation"),
    *("speech_lost", "speech_lost_by_unit", "noise_kept", "noise_kept_by_unit", "band_hit_minus_fa"),
    *("patchiness_pooled", "added_modulation"),
)
