"""The ideal binary mask, and the measures that compare another mask with it unit by unit.

Masks have one row per channel and one column per frame. The hit rate is the share of the ideal mask's
ones that a mask keeps, and the false-alarm rate the share of its zeros. Rates are fractions.
"""

import math
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array, Bools, as_array
from pytest_maskbench.dsp.checks import as_mask
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Direction, Metric
from pytest_maskbench.metrics.measure import Components, Measure, each
from pytest_maskbench.metrics.observation import MaskObservation


def ideal_mask(speech_energy: Any, noise_energy: Any, criterion_db: float) -> Bools:
    """True where the speech's energy over the noise's exceeds the local criterion."""
    speech, noise = energy_pair(speech_energy=speech_energy, noise_energy=noise_energy)
    return speech > noise * energy_ratio(criterion_db)


def hit_and_false_alarm(ideal: Any, mask: Any) -> tuple[float, float]:
    """The two rates of a binary mask. A rate is NaN if the ideal mask has no unit of its class."""
    ideal, mask = binary_pair(ideal, mask)
    ones, hits = np.count_nonzero(ideal), np.count_nonzero(ideal & mask)
    return _share(hits, ones), _share(np.count_nonzero(mask) - hits, ideal.size - ones)


def hit_minus_fa(ideal: Any, mask: Any, *, threshold: float = 0.5) -> float:
    """Hit rate minus false-alarm rate: 1 for the ideal mask, 0 for a constant one.

    Gains above `threshold` count as kept. 0.5 suits probabilities and square-root ratio masks; a Wiener
    gain wants c / (1 + c), which is 0.24 for a local criterion c of -5 dB.
    """
    ideal = as_binary(ideal, "ideal")
    gains = as_mask(mask, ideal.shape)
    as_array(threshold, "threshold")
    hit, false_alarm = hit_and_false_alarm(ideal, gains if gains.dtype == bool else gains > threshold)
    if math.isnan(hit - false_alarm):
        raise InputError(
            f"ideal is all {'zeros' if math.isnan(hit) else 'ones'}, so H-FA is undefined. "
            "Check that the ideal mask comes first, and its local criterion."
        )
    return hit - false_alarm


def ibm_ratio(ideal: Any, mask: Any) -> float:
    """sum(m i) / (sum(m i) + sum |m - i|), for binary or soft gains m (Hummersone et al. 2011).

    1 for the ideal mask, and 0 for one that keeps none of its units. NaN if both masks are empty.
    """
    ideal = as_binary(ideal, "ideal")
    gains = as_mask(mask, ideal.shape).astype(np.float32, copy=False)
    shared = (gains * ideal).sum(dtype=float)
    return _share(shared, shared + np.abs(gains - ideal).sum(dtype=float))


def as_binary(values: Any, what: str) -> Bools:
    """A boolean (channels, frames) array from booleans, or from zeros and ones."""
    array = as_array(values, what)
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{what} has shape {array.shape}, expected (channels, frames).")
    binary = array.astype(bool, copy=False)
    if array.dtype != bool and (binary != array).any():
        raise InputError(f"{what} has values other than 0 and 1. Threshold it first, as in `{what} > 0.5`.")
    return binary


def binary_pair(ideal: Any, mask: Any) -> tuple[Bools, Bools]:
    """An ideal mask and a binary mask of the same shape."""
    ideal = as_binary(ideal, "ideal")
    return ideal, as_binary(as_mask(mask, ideal.shape), "mask")


def binary_pairs(ideals: Any, masks: Any) -> list[tuple[Bools, Bools]]:
    """Pairs from two masks, or from two sequences of masks whose lengths may vary by utterance."""
    ideals, masks = _utterances(ideals), _utterances(masks)
    if len(ideals) != len(masks):
        raise InputError(f"There are {len(ideals)} ideal masks and {len(masks)} masks. Give one for each.")
    pairs = []
    for index, pair in enumerate(zip(ideals, masks, strict=True)):
        try:
            pairs.append(binary_pair(*pair))
        except InputError as error:
            raise InputError(f"utterance {index}: {error}" if len(ideals) > 1 else str(error)) from None
    return pairs


def energy_pair(**named: Any) -> tuple[Array, Array]:
    """Two arrays of unit energies on one grid. The keywords name them in errors."""
    first, second = arrays = [as_array(values, name) for name, values in named.items()]
    for name, array in zip(named, arrays, strict=True):
        if array.size == 0 or array.dtype.kind == "c" or array.min() < 0:
            raise InputError(f"{name} is empty, complex or negative, expected energies (not decibels).")
    if first.shape != second.shape:
        raise InputError(
            f"{' and '.join(named)} have shapes {first.shape} and {second.shape}. "
            "Analyse equally long waveforms on one grid."
        )
    return first, second


def speech_share(criterion_db: float) -> float:
    """Of a unit's energy, where its SNR is the local criterion."""
    criterion = energy_ratio(criterion_db)
    return criterion / (1 + criterion)


def energy_ratio(criterion_db: float) -> float:
    """The local criterion as a ratio of energies."""
    return 10 ** (float(as_array(criterion_db, "criterion_db")) / 10)


def _utterances(masks: Any) -> list[Any]:
    if isinstance(masks, np.ndarray) and masks.dtype == object:
        return list(masks.flat)  # a MATLAB cell array
    if isinstance(masks, list | tuple):
        return list(masks) if masks and np.ndim(masks[0]) >= 2 else [masks]
    return list(masks) if np.ndim(masks) == 3 else [masks]


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else math.nan


def rate(name: str, label: str, direction: Direction, meaning: str, **rest: Any) -> Metric:
    """The declaration of a share of units."""
    declared = {"needs": "ideal_mask", "tolerance": 0.01, "version": 2, **rest}
    return Metric(name=name, label=label, direction=direction, meaning=meaning, **declared)


def _rates(seen: MaskObservation) -> Components:
    hit, false_alarm = hit_and_false_alarm(seen.ideal, seen.mask)
    return {"hit_minus_fa": hit - false_alarm, "hit": hit, "false_alarm": false_alarm}


_HIT_MINUS_FA = rate(
    "hit_minus_fa",
    "H-FA",
    "higher",
    "Hit rate minus false-alarm rate against the ideal binary mask.",
    lowest=-1,
    role="headline",
    universal=False,
)
_RATES = (
    rate("hit", "Hits", "higher", "Speech-dominated units that the mask keeps.", explains=True),
    rate("false_alarm", "False alarms", "lower", "Noise-dominated units that the mask keeps.", explains=True),
)
_IBM_RATIO = rate("ibm_ratio", "IBM ratio", "higher", "Hits over the sum of hits, misses and false alarms.")

HIT_MINUS_FA = Measure("hit_minus_fa", (_HIT_MINUS_FA,), each(_rates), reads="mask")
RATES = Measure("rates", _RATES, each(_rates), reads="mask")
IBM_RATIO = Measure(
    "ibm_ratio",
    (_IBM_RATIO,),
    each(lambda seen: {"ibm_ratio": ibm_ratio(seen.ideal, seen.mask)}),
    reads="mask",
)
