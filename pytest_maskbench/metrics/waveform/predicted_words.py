"""Predicted words as a measure. It has a value only for what listeners were tested on."""

from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Components, Measure, each
from pytest_maskbench.metrics.observation import Observation
from pytest_maskbench.metrics.waveform.intelligibility import ListenerReference
from pytest_maskbench.metrics.waveform.stoi_measures import reference_of, segments

TESTED_NOISE, TESTED_SNR_DB = "babble", -5.0


def _take(seen: Observation) -> Components:
    truth = seen.truth
    if not seen.binary or (truth.noise, truth.snr_db) != (TESTED_NOISE, TESTED_SNR_DB):
        return {}
    listeners = ListenerReference.of(truth.speech, truth.mixture, seen.rate, stoi=reference_of(truth))
    return {"predicted_words": listeners.from_envelopes(seen.shared(segments)[1].envelopes)}


_METRIC = Metric(
    name="predicted_words",
    label="Predicted words",
    direction="higher",
    meaning="Words that listeners would get right. Only for binary gammatone masks in babble at -5 dB.",
    role="headline",
    predicts_listeners=True,
    # A gap of under five points is within the predictor's own error.
    tolerance=0.05,
    resolution=0.05,
    universal=False,
    version=2,
)
PREDICTED_WORDS = Measure("predicted_words", (_METRIC,), each(_take))
