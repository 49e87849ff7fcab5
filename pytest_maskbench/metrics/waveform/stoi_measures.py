"""STOI and ESTOI as measures. Both read one analysis of the output."""

from collections.abc import Hashable
from contextlib import suppress

from pytest_maskbench.errors import TooLittleSpeechError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Measure, each
from pytest_maskbench.metrics.observation import Observation, Truth
from pytest_maskbench.metrics.waveform.stoi import StoiReference
from pytest_maskbench.metrics.waveform.stoi_segments import (
    Segments,
    clipped_correlation,
    spectral_correlation,
)

# About 40 MB: enough for an hour and a half of speech to be analysed once for all systems and conditions.
MOST_KEPT_FRAMES = 500_000


class _References:
    def __init__(self) -> None:
        self._kept: dict[Hashable, StoiReference] = {}
        self._frames = 0

    def of(self, truth: Truth) -> StoiReference:
        if truth.target_key not in self._kept:
            if self._frames > MOST_KEPT_FRAMES:
                self._kept, self._frames = {}, 0
            self._kept[truth.target_key] = reference = StoiReference.of(truth.target, truth.grid.rate)
            self._frames += len(reference.kept)
        return self._kept[truth.target_key]


reference_of = _References().of


def segments(seen: Observation) -> tuple[Segments, Segments]:
    """Of the clean speech and of the output."""
    if len(seen.processed) < len(seen.waveform):
        # If a delay leaves too little speech, the end that it cut off counts as silence.
        with suppress(TooLittleSpeechError):
            return StoiReference.of(seen.clean, seen.rate).segments(seen.processed)
    return reference_of(seen.truth).segments(seen.waveform)


def _metric(name: str, meaning: str, **rest: object) -> Metric:
    declared = {"unit": "correlation", "lowest": -1, "tolerance": 0.005, "version": 2, **rest}
    return Metric.model_validate(
        dict(declared, name=name, label=name.upper(), direction="higher", meaning=meaning)
    )


STOI = Measure(
    "stoi",
    (
        _metric(
            "stoi",
            "Short-time correlation of clean and processed band envelopes.",
            role="headline",
            leads="mask",
        ),
    ),
    each(lambda seen: {"stoi": clipped_correlation(*seen.shared(segments))}),
)
ESTOI = Measure(
    "estoi",
    (_metric("estoi", "Extended STOI, which suits noise that fluctuates.", prominent=True),),
    each(lambda seen: {"estoi": spectral_correlation(*seen.shared(segments))}),
)
