"""Every built-in measure, in the order of the tables."""

from pytest_maskbench.metrics.mask import agreement, best_threshold, clustering, error_patterns, mean_field
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_METRICS
from pytest_maskbench.metrics.waveform import (
    conduct,
    derived,
    dnsmos,
    pesq,
    predicted_words,
    reference_eer,
    sdr,
    stoi_measures,
    words,
)

MEASURES = [
    agreement.HIT_MINUS_FA,
    derived.DERIVED_HIT_MINUS_FA,
    stoi_measures.STOI,
    stoi_measures.ESTOI,
    predicted_words.PREDICTED_WORDS,
    words.WORDS,
    pesq.PESQ,
    dnsmos.DNSMOS,
    reference_eer.REFERENCE_EER,
    sdr.SI_SDR,
    clustering.GAMMA,
    derived.DERIVED_GAMMA,
    mean_field.MEAN_FIELD,
    agreement.RATES,
    derived.DERIVED_RATES,
    agreement.IBM_RATIO,
    error_patterns.ERROR_PATTERNS,
    best_threshold.THRESHOLD,
    conduct.CONDUCT,
]
CATALOG = {
    metric.name: metric
    for metric in (*(m for measure in MEASURES for m in measure.metrics), *SPEAKER_METRICS)
}
