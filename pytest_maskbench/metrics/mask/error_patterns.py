"""Where a mask's errors fall, which is what lies behind its gamma.

Every statistic is a pair of counts that add over utterances. Divide the first by the second after pooling.

An onset is where speech comes to dominate a channel after a pause: the ideal mask turns to 1 after at least
3 frames of 0 (30 ms on a gammatone grid). Misses at onsets are counted on the ideal mask's ones within the
3 frames from there, where a late mask errs. False alarms at onsets are counted on the 3 frames before,
where an early one does.
"""

from typing import Any

import numpy as np

from pytest_maskbench.arrays import Bools, Ints
from pytest_maskbench.metrics.mask.agreement import binary_pair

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
        counts[f"{kind}_region_size"] = np.array([by_channel[0].sum(), ndimage.label(errors)[1]])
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
