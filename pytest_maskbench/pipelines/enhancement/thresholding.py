"""From the gains of a condition's masks to binary masks, at one threshold."""

import tempfile
from collections.abc import Iterator

import numpy as np

from pytest_maskbench.arrays import Array, Bools
from pytest_maskbench.metrics.mask.best_threshold import BestThreshold

IN_MEMORY_BYTES = 2**26


class Thresholding:
    """The best threshold is known only after the last mask, so they wait in a scratch file."""

    def __init__(self, given: float | None, utterances: int) -> None:
        self._given, self._best = given, BestThreshold(utterances)
        self._waiting = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._count, self._soft = 0, False

    def add(self, ideal: Bools, gains: Array) -> None:
        if gains.dtype != bool and self._given is None:
            if np.isin(gains, (0, 1)).all():
                gains = gains.astype(bool)
            else:
                self._best.add(ideal, gains)
        self._soft |= gains.dtype != bool
        for array in (ideal, gains):
            np.save(self._waiting, array)
        self._count += 1

    @property
    def threshold(self) -> float | None:
        """None if every mask is binary."""
        if not self._soft:
            return None
        return self._best.find() if self._given is None else self._given

    def masks(self, threshold: float | None) -> Iterator[tuple[Bools, Bools]]:
        """Each ideal mask with the system's, once."""
        with self._waiting as file:
            file.seek(0)
            for _ in range(self._count):
                ideal, gains = np.load(file), np.load(file)
                yield ideal, gains if gains.dtype == bool else gains > threshold
