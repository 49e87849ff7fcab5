"""Every built-in measure, in the order of the tables."""

from pkgutil import resolve_name

from pytest_maskbench.metrics.measure import Measure
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_METRICS

_LISTED = [
    "mask.agreement:HIT_MINUS_FA",
    "waveform.derived:DERIVED_HIT_MINUS_FA",
    "waveform.stoi_measures:STOI",
    "waveform.stoi_measures:ESTOI",
    "waveform.predicted_words:PREDICTED_WORDS",
    "waveform.words:WORDS",
    "waveform.pesq:PESQ",
    "waveform.dnsmos:DNSMOS",
    "waveform.reference_eer:REFERENCE_EER",
    "waveform.sdr:SI_SDR",
    "mask.clustering:GAMMA",
    "waveform.derived:DERIVED_GAMMA",
    "mask.mean_field:MEAN_FIELD",
    "mask.agreement:RATES",
    "waveform.derived:DERIVED_RATES",
    "mask.agreement:IBM_RATIO",
    "mask.error_patterns:ERROR_PATTERNS",
    "mask.best_threshold:THRESHOLD",
    "waveform.conduct:CONDUCT",
]
MEASURES: list[Measure] = [resolve_name(f"{__package__}.{name}") for name in _LISTED]
CATALOG = {
    metric.name: metric
    for metric in (*(m for measure in MEASURES for m in measure.metrics), *SPEAKER_METRICS)
}
