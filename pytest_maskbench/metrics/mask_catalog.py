"""Every built-in measure of a mask estimator or an enhancer, in the order of the tables."""

from typing import Any

from pytest_maskbench.metrics.declaration import Direction, Metric
from pytest_maskbench.metrics.speaker.catalog import EER


def _metric(name: str, label: str, direction: Direction, meaning: str, **rest: Any) -> Metric:
    rest.setdefault("version", 2)
    return Metric(name=name, label=label, direction=direction, meaning=meaning, **rest)


def _gamma(name: str, label: str, meaning: str, **rest: Any) -> Metric:
    return _metric(name, label, "none", meaning, unit="ratio", highest=None, **rest)


_CORRELATION = {"unit": "correlation", "lowest": -1}
_REGION = {"unit": "units", "lowest": 1, "highest": None}
_DERIVED = {"role": "described", "tolerance": 0.01}
_OF_SYSTEM = {"role": "described", "of_system": True, "highest": None, "version": 1}

MASK_METRICS = (
    _metric(
        "hit_minus_fa", "H-FA", "higher", "Hit rate minus false-alarm rate against the ideal binary mask.",
        lowest=-1, role="headline", tolerance=0.01, universal=False,
    ),
    _metric(
        "hit_minus_fa_derived", "Derived H-FA", "higher",
        "H-FA of a mask read from the output waveform. Not comparable with H-FA.", lowest=-1, **_DERIVED,
    ),
    _metric(
        "stoi", "STOI", "higher", "Short-time correlation of clean and processed band envelopes.",
        role="headline", tolerance=0.005, **_CORRELATION,
    ),
    _metric(
        "estoi", "ESTOI", "higher", "Extended STOI, which suits noise that fluctuates.",
        tolerance=0.005, **_CORRELATION,
    ),
    _metric(
        "predicted_words", "Predicted words", "higher",
        "Words that listeners would get right. Only for binary gammatone masks in babble at -5 dB.",
        # A gap of under five points is within the predictor's own error.
        role="headline", tolerance=0.05, resolution=0.05, universal=False,
    ),
    EER,
    _metric(
        "si_sdr", "SI-SDR", "higher", "Scale-invariant signal-to-distortion ratio.",
        unit="dB", lowest=-100, highest=100, tolerance=0.2, resolution=0.01,
    ),
    _gamma("gamma", "Gamma", "How much the mask's errors cluster; 1 is unstructured."),
    _gamma("gamma_time", "Gamma in time", "Clustering between neighbouring frames."),
    _gamma("gamma_frequency", "Gamma in frequency", "Clustering between neighbouring channels."),
    _gamma("gamma_derived", "Derived gamma", "Gamma of the derived mask. Not comparable with gamma."),
    _gamma("gamma_mean_field", "Mean-field gamma", "The biased estimate of gamma that papers report."),
    _metric("hit", "Hits", "higher", "Speech-dominated units that the mask keeps.", tolerance=0.01),
    _metric(
        "false_alarm", "False alarms", "lower", "Noise-dominated units that the mask keeps.", tolerance=0.01
    ),
    _metric("hit_derived", "Derived hits", "higher", "Hit rate of the derived mask.", **_DERIVED),
    _metric(
        "false_alarm_derived", "Derived false alarms", "lower", "False-alarm rate of the derived mask.",
        **_DERIVED,
    ),
    _metric(
        "ibm_ratio", "IBM ratio", "higher", "Hits over the sum of hits, misses and false alarms.",
        tolerance=0.01,
    ),
    _metric("miss_region_size", "Miss regions", "none", "Mean size of a connected run of misses.", **_REGION),
    _metric(
        "false_alarm_region_size", "False-alarm regions", "none",
        "Mean size of a connected run of false alarms.", **_REGION,
    ),
    _metric("miss_at_onsets", "Misses at onsets", "none", "Miss rate where speech begins in a channel."),
    _metric(
        "false_alarm_at_onsets", "False alarms at onsets", "none",
        "False-alarm rate just before speech begins in a channel.",
    ),
    _metric(
        "mask_threshold", "Threshold", "none", "The gain above which a soft mask counts as keeping a unit.",
        unit="", highest=None, version=1,
    ),
    _metric(
        "output_delay_ms", "Delay", "lower", "How late or early the output is. It is aligned before scoring.",
        unit="ms", gated=True, tolerance=10, **_OF_SYSTEM,
    ),
    _metric(
        "output_level_db", "Level", "none", "Output level over input level, where the speech is loudest.",
        unit="dB", lowest=None, gated=True, tolerance=6, **_OF_SYSTEM,
    ),
    _metric(
        "real_time_factor", "Real-time factor", "lower",
        "Seconds of processing per second of audio. Depends on the machine.",
        unit="ratio", reproducible=False, **_OF_SYSTEM,
    ),
)  # fmt: skip
