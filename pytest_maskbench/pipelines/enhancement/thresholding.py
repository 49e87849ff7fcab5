"""From the gains of a condition's masks to binary masks, at one threshold."""

import pickle
import tempfile
from collections.abc import Iterator

import numpy as np

from pytest_maskbench.arrays import Array, Bools
from pytest_maskbench.metrics.mask.best_threshold import BestThreshold
from pytest_maskbench.metrics.observation import MaskObservation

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
        pickle.dump((ideal, gains), self._waiting)
        self._count += 1

    def masks(self) -> Iterator[MaskObservation]:
        """Once, after the last has been added."""
        threshold = None if not self._soft else self._best.find() if self._given is None else self._given
        with self._waiting as file:
            file.seek(0)
            for position in range(self._count):
                ideal, gains = pickle.load(file)
                yield MaskObservation(
                    position, ideal, gains if gains.dtype == bool else gains > threshold, threshold
                )
