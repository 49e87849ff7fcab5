"""Where a mask's errors fall, which is what lies behind its gamma.

Every statistic is a pair of counts that add over utterances. Divide the first by the second after pooling.

An onset is where speech comes to dominate a channel after a pause: the ideal mask turns to 1 after at least
3 frames of 0 (30 ms on a gammatone grid). Misses at onsets are counted on the ideal mask's ones within the
3 frames from there, where a late mask errs. False alarms at onsets are counted on the 3 frames before,
where an early one does.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats, Ints
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.mask.agreement import binary_pair
from pytest_maskbench.metrics.measure import Measure, each

ONSET_FRAMES = 3


def error_counts(ideal: Any, mask: Any) -> dict[str, Ints]:
    """For each kind of error, "miss" and "false_alarm":

    `<kind>_region_size`: [units in error, four-connected regions of them]
    `<kind>_at_onsets`: [errors, units that could be in error] around onsets
    `<kind>_by_channel`: the same two counts for each channel, of shape (2, channels)
    """
    from scipy import ndimage

    ideal, mask = binary_pair(ideal, mask)
    wrong = ideal ^ mask
    before, after = _around_onsets(ideal)
    counts = {}
    for kind, possible, at_onsets in (("miss", ideal, after), ("false_alarm", ~ideal, before)):
        errors = wrong & possible
        by_channel = np.stack([errors, possible]).sum(axis=2, dtype=np.int32).astype(np.int64)
        regions = ndimage.label(errors)[1] if errors.any() else 0
        counts[f"{kind}_region_size"] = np.array([by_channel[0].sum(), regions])
        counts[f"{kind}_at_onsets"] = np.array(
            [np.count_nonzero(errors & at_onsets), np.count_nonzero(at_onsets)]
        )
        counts[f"{kind}_by_channel"] = by_channel
    return counts


def _around_onsets(ideal: Bools) -> tuple[Bools, Bools]:
    """The zeros just before each onset, and the ones from it on."""
    onsets = ideal.copy()
    onsets[:, :ONSET_FRAMES] = False
    for lag in range(1, ONSET_FRAMES + 1):
        onsets[:, lag:] &= ~ideal[:, :-lag]
    before, after = np.zeros_like(onsets), onsets.copy()
    for lag in range(1, ONSET_FRAMES + 1):
        before[:, :-lag] |= onsets[:, lag:]
    for lag in range(1, ONSET_FRAMES):
        after[:, lag:] |= onsets[:, :-lag]
    return before, after & ideal


def errors_by_channel(counts: Sequence[Mapping[str, Array]]) -> tuple[Floats, Floats] | None:
    """Miss and false-alarm rates from the lowest channel up, from the counts of some records."""
    if not all("miss_by_channel" in each for each in counts):
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        misses, false_alarms = (
            np.divide(*np.sum([each[name] for each in counts], axis=(0, 1)))
            for name in ("miss_by_channel", "false_alarm_by_channel")
        )
    return misses, false_alarms


def _metric(name: str, label: str, meaning: str, **rest: Any) -> Metric:
    return Metric(
        name=name, label=label, direction="none", meaning=meaning, needs="ideal_mask", version=2, **rest
    )


_REGION = {"unit": "units", "lowest": 1, "highest": None}
ERROR_PATTERNS = Measure(
    "error_patterns",
    (
        _metric("miss_region_size", "Miss regions", "Mean size of a connected run of misses.", **_REGION),
        _metric(
            "false_alarm_region_size",
            "False-alarm regions",
            "Mean size of a connected run of false alarms.",
            **_REGION,
        ),
        _metric("miss_at_onsets", "Misses at onsets", "Miss rate where speech begins in a channel."),
        _metric(
            "false_alarm_at_onsets",
            "False alarms at onsets",
            "False-alarm rate just before speech begins in a channel.",
        ),
    ),
    each(lambda seen: error_counts(seen.ideal, seen.mask)),
    reads="mask",
)
