"""STOI (Taal et al. 2011) and extended STOI (Jensen and Taal 2016).

Both are mean correlations between the band envelopes of clean and processed speech over 384 ms segments,
so they run from -1 to 1, and neither signal's level matters. The signals must be aligned and equally long.

Values match pystoi 0.4.1 within 1e-5, with two deliberate differences. A reference with too little speech
is an error, where pystoi returns 1e-5. In ESTOI a row or column without variance contributes zero, where
pystoi adds random noise; so silence scores 0, every time.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pytest_maskbench.arrays import Floats, Ints, as_waveform
from pytest_maskbench.dsp.checks import as_processed, sample_rate
from pytest_maskbench.dsp.compiled import kernel
from pytest_maskbench.errors import TooLittleSpeechError
from pytest_maskbench.metrics.waveform.stoi_bands import band_envelopes, half_frames, speech_frames
from pytest_maskbench.metrics.waveform.stoi_constants import SEGMENT
from pytest_maskbench.metrics.waveform.stoi_segments import (
    Segments,
    clipped_correlation,
    spectral_correlation,
)

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
# Up to here float32 moves a score by about 1e-6 at most. Beyond it are signals with nearly empty bands,
# such as the output of a sparse binary mask, which are analysed again in float64.
FLOAT32_SENSITIVITY = 50
# Such a signal mostly shows at a glance: of this many samples, this share lie below this part of the peak.
GLANCE, GAP_SHARE, GAP_LEVEL = 2000, 0.01, 1e-5


def stoi(clean: Any, processed: Any, rate: int) -> float:
    """Short-time objective intelligibility of `processed`. Both waveforms are at `rate` Hz."""
    return clipped_correlation(*_analyse_pair(clean, processed, rate))


def estoi(clean: Any, processed: Any, rate: int) -> float:
    """Extended STOI, which also holds for modulated noise. Both waveforms are at `rate` Hz."""
    return spectral_correlation(*_analyse_pair(clean, processed, rate))


def has_enough_speech(clean: Floats, rate: int) -> bool:
    return len(speech_frames(half_frames(clean, rate, SINGLE))) > SEGMENT


@dataclass(frozen=True, eq=False)
class StoiReference:
    """Clean speech, analysed once, to score any number of processed versions of it."""

    rate: int
    n_samples: int
    kept: Ints  # the frames that hold speech; one starts every 12.8 ms
    envelopes: Floats  # (15 bands, frames), silence removed, at an arbitrary level

    @classmethod
    def of(cls, clean: Any, rate: int) -> Self:
        """Raises TooLittleSpeechError unless `clean` has about 0.4 s of speech."""
        clean, rate = as_waveform(clean, "clean"), sample_rate(rate)
        kept, segments = _analyse(clean, rate, None)
        return cls(rate, len(clean), kept, segments.envelopes.astype(np.float32))

    def envelopes_of(self, processed: Any) -> Floats:
        """The band envelopes of `processed`, frame for frame with `envelopes`, at an arbitrary level."""
        return self._analysed(processed).envelopes

    def stoi(self, processed: Any) -> float:
        return clipped_correlation(*self.segments(processed))

    def estoi(self, processed: Any) -> float:
        return spectral_correlation(*self.segments(processed))

    def scores(self, processed: Any) -> tuple[float, float]:
        """STOI and ESTOI, for little more than the cost of one."""
        segments = self.segments(processed)
        return clipped_correlation(*segments), spectral_correlation(*segments)

    def segments(self, processed: Any) -> tuple[Segments, Segments]:
        return Segments.of(self.envelopes), self._analysed(processed)

    def _analysed(self, processed: Any) -> Segments:
        return _analyse(as_processed(processed, self.n_samples), int(self.rate), self.kept)[1]


def _analyse_pair(clean: Any, processed: Any, rate: int) -> tuple[Segments, Segments]:
    clean, rate = as_waveform(clean, "clean"), sample_rate(rate)
    processed = as_processed(processed, len(clean))
    kept, segments = _analyse(clean, rate, None)
    return segments, _analyse(processed, rate, kept)[1]


def _analyse(samples: Floats, rate: int, kept: Ints | None) -> tuple[Ints, Segments]:
    """The segments over the `kept` frames, or else over those in which this signal has speech."""
    precise = kept is not None and _has_gaps(samples)
    halves = half_frames(samples, rate, DOUBLE if precise else SINGLE)
    if kept is None:
        kept = speech_frames(halves)
    if len(kept) <= SEGMENT:
        raise TooLittleSpeechError(
            f"clean has {len(kept)} frames of speech in {len(samples) / rate:.2f} s, and STOI needs "
            f"{SEGMENT + 1} (0.4 s). Use a longer utterance, and check the rate."
        )
    segments = Segments.of(band_envelopes(halves, kept))
    if not precise and segments.sensitivity() > FLOAT32_SENSITIVITY:
        segments = Segments.of(band_envelopes(half_frames(samples, rate, DOUBLE), kept))
    return kept, segments


def _has_gaps(samples: Floats) -> bool:
    """Stretches that hold only rounding noise, as a sparse mask leaves. Single precision would be wasted."""
    return _faint_share(samples[:: 1 + len(samples) // GLANCE].astype(DOUBLE)) > GAP_SHARE


@kernel
def _faint_share(samples: Floats) -> float:
    peak, faint = 0.0, 0
    for t in range(len(samples)):
        peak = max(peak, abs(samples[t]))
    for t in range(len(samples)):
        faint += abs(samples[t]) < GAP_LEVEL * peak
    return faint / len(samples)
