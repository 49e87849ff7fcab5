"""The fraction of words that normal-hearing listeners would get right, predicted from three waveforms.

It is a logistic function of three features, fitted to one study (Kressner and Rozell 2015): binary masks on a
gammatone grid, and the unprocessed mixture, in babble at -5 dB. Anything else is an extrapolation. The
ceiling is that study's too, so clean speech scores about 0.8 and not 1. See docs/listeners.md.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pytest_maskbench.arrays import Floats, Ints, as_waveform
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.waveform.intelligibility_features import (
    Envelopes,
    likeness,
    patchiness,
    speech_lost,
)
from pytest_maskbench.metrics.waveform.stoi import StoiReference

# Printed by `python -m benchmarks.listeners.predictor`.
CEILING = 0.820
INTERCEPT = -6.22
WEIGHTS = {likeness: 11.55, speech_lost: -3.39, patchiness: -2.64}


def predicted_words(clean: Any, mixture: Any, processed: Any, rate: int) -> float:
    """The fraction of words right in `processed`, which a system made from `mixture`.

    All three waveforms are at `rate` Hz, aligned and equally long. No level or polarity matters, and
    a fixed filter on `processed` is undone.
    """
    return ListenerReference.of(clean, mixture, rate).predicted_words(processed)


@dataclass(frozen=True, eq=False)
class ListenerReference:
    """Speech and its mixture, analysed once, to score any number of outputs."""

    rate: int
    n_samples: int
    kept: Ints  # the frames that hold speech, as in StoiReference
    speech: Floats  # band envelopes, at the level that the speech has in the mixture
    mixture: Floats

    @classmethod
    def of(cls, clean: Any, mixture: Any, rate: int, *, stoi: StoiReference | None = None) -> Self:
        """Raises TooLittleSpeechError unless `clean` has about 0.4 s of speech.

        `stoi` is the reference of `clean`, for a caller who will pass its envelopes to `from_envelopes`.
        """
        clean, mixture = as_waveform(clean, "clean"), as_waveform(mixture, "mixture")
        if len(mixture) != len(clean):
            raise InputError(
                f"mixture has {len(mixture)} samples and clean has {len(clean)}. "
                "Give both at one rate, aligned and cut to one length."
            )
        stoi = stoi or StoiReference.of(clean, rate)
        # Envelopes come at a level that the waveform's peak sets, so equal peaks give one scale.
        clean, mixture = _at_unit_peak(clean, "clean"), _at_unit_peak(mixture, "mixture")
        level = abs(clean @ mixture) / (clean @ clean)
        bands = level * stoi.envelopes_of(clean), stoi.envelopes_of(mixture)
        if not bands[1].any():
            raise InputError("mixture is silent wherever clean has speech. Give the speech plus its noise.")
        return cls(stoi.rate, stoi.n_samples, stoi.kept, *(part.astype(np.float32) for part in bands))

    def predicted_words(self, processed: Any) -> float:
        return self.from_envelopes(self.envelopes_of(processed))

    def envelopes_of(self, processed: Any) -> Floats:
        return StoiReference(self.rate, self.n_samples, self.kept, self.speech).envelopes_of(processed)

    def from_envelopes(self, output: Floats) -> float:
        """The prediction from `StoiReference.envelopes_of(processed)`, for a caller who has that already."""
        envelopes = Envelopes.of(self.speech, self.mixture, output)
        log_odds = INTERCEPT + sum(weight * feature(envelopes) for feature, weight in WEIGHTS.items())
        return CEILING / (1 + math.exp(-log_odds))


def _at_unit_peak(samples: Floats, what: str) -> Floats:
    peak = np.abs(samples).max()
    if not peak:
        raise InputError(f"{what} is silent. Check the order: clean, mixture, processed.")
    return np.divide(samples, peak, dtype=float)
