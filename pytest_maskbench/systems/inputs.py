"""What a system receives. Every array is its own copy, and nothing names a file or a condition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar, overload

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.dsp.grid import Grid
from pytest_maskbench.dsp.stft import STFT
from pytest_maskbench.metrics.mask.agreement import ideal_mask


@dataclass(eq=False)
class LabelledAudio(Audio):
    """A clean recording of a background speaker, for a speaker model's `fit`."""

    speaker: int
    text: str | None = None


class Oracle:
    """The truth behind a mixture, at the mixture's rate and on its grid."""

    def __init__(
        self, speech: Floats, noise: Floats, grid: Grid, criterion_db: float, ideal: Bools | None = None
    ) -> None:
        self.speech = speech
        self.noise = noise
        self._grid = grid
        self._criterion_db = criterion_db
        if ideal is not None:
            self.ideal = ideal

    @cached_property
    def ideal(self) -> Bools:
        """The ideal binary mask."""
        return ideal_mask(self._grid.energy(self.speech), self._grid.energy(self.noise), self._criterion_db)


class Mixture:
    """Speech in noise, for a mask estimator or an enhancer."""

    def __init__(
        self,
        samples: Floats,
        rate: int,
        grid: Grid,
        criterion_db: float,
        rng: np.random.Generator,
        *,
        oracle: Oracle | None = None,
        energy: Floats | None = None,
    ) -> None:
        self.samples = samples
        self.rate = rate
        self.grid = grid
        self.criterion_db = criterion_db
        self.rng = rng
        self._oracle = oracle
        if energy is not None:
            self.energy = energy

    @cached_property
    def energy(self) -> Floats:
        """Energy in each unit of the grid: (channels, frames), the shape of a mask."""
        return self.grid.energy(self.samples)

    @cached_property
    def spectrum(self) -> Array:
        """The complex STFT: (bins, frames)."""
        if not isinstance(self.grid, STFT):
            raise AttributeError("mixture.spectrum needs an STFT. Declare the system with grid=mb.STFT(...).")
        return self.grid.spectrum(self.samples)

    @property
    def oracle(self) -> Oracle:
        if self._oracle is None:
            raise AttributeError("mixture.oracle is only given to fit() and to systems with oracle=True.")
        return self._oracle


T = TypeVar("T")


class OnDemand(Sequence[T], Generic[T]):
    """Training material. Each item is made when it is asked for, so any amount fits in memory."""

    def __init__(self, make: Callable[[int], T], indices: range) -> None:
        self._make = make
        self._indices = indices

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[T]:
        return map(self._make, self._indices)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "OnDemand[T]": ...
    def __getitem__(self, index: int | slice) -> "T | OnDemand[T]":
        if isinstance(index, slice):
            return OnDemand(self._make, self._indices[index])
        return self._make(self._indices[index])
