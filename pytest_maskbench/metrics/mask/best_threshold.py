"""The threshold at which a soft mask has its highest H-FA.

No fixed threshold is fair: a Wiener gain and its square root say the same about every unit.
"""

import numpy as np

from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Measure, each

# Over all utterances. The threshold that they give is within about 1e-4 of the best H-FA.
MOST_UNITS = 500_000


class BestThreshold:
    """Gathers a sample of each utterance's units, so that memory does not grow with the suite."""

    def __init__(self, utterances: int) -> None:
        self._quota = max(1, MOST_UNITS // utterances)
        self._rng = np.random.default_rng(0)
        self._gains: list[Floats] = []
        self._worth: list[Floats] = []

    def add(self, ideal: Bools, gains: Floats) -> None:
        ones = np.count_nonzero(ideal)
        if 0 < ones < ideal.size:
            units = self._rng.choice(ideal.size, min(self._quota, ideal.size), replace=False)
            # What keeping each unit adds to the utterance's H-FA.
            worth = np.where(ideal.flat[units], 1 / ones, -1 / (ideal.size - ones))
            self._gains.append(gains.flat[units])
            self._worth.append(worth * ideal.size / len(units))

    def find(self) -> float:
        """Units are kept if their gain is above it. It is one of the gains, so only their order matters."""
        if not self._gains:
            return 0.5
        gains, worth = np.concatenate(self._gains), np.concatenate(self._worth)
        order = np.argsort(gains)
        gains, dropped = gains[order], np.cumsum(worth[order])
        last_of_equals = np.flatnonzero(np.append(gains[1:] != gains[:-1], True))
        return float(gains[last_of_equals[dropped[last_of_equals].argmin()]])


_METRIC = Metric(
    name="mask_threshold",
    label="Threshold",
    direction="none",
    meaning="The gain above which a soft mask counts as keeping a unit.",
    unit="",
    highest=None,
    needs="ideal_mask",
)
THRESHOLD = Measure(
    "mask_threshold",
    (_METRIC,),
    each(lambda seen: {} if seen.threshold is None else {"mask_threshold": seen.threshold}),
    reads="mask",
    summarise=lambda taken: taken[0],
)
