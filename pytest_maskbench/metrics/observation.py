"""What a measure is given: one utterance, with the truth behind it and what a system made of it.

Work that several measures share is kept on it, so it is done once, and only if one of them is wanted.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.dsp.gammatone import Gammatone

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Truth:
    """One test utterance in one condition, at the rate of its grid."""

    index: int
    """Its place among the suite's test utterances."""
    speech: Floats
    """The target, at the level that it has in the mixture."""
    mixture: Floats
    target: Floats
    """The same before any gain, and so alike in all conditions that share `target_key`."""
    target_key: Hashable
    text: str | None
    noise: str | None
    """This and the next are None unless the condition is that noise and nothing else."""
    snr_db: float | None
    grid: Gammatone
    criterion_db: float
    energy: Floats
    """The mixture's, on the grid."""
    ideal: Bools


@dataclass(frozen=True, eq=False)
class Observation:
    truth: Truth
    waveform: Floats
    """The output, aligned, and at the mixture's rate, length, level and polarity."""
    present: slice
    """The samples that no delay cut off."""
    gain: float = 1.0
    """The waveform times this is as loud as the system made it."""
    delay_seconds: float = 0.0
    processing_seconds: float | None = None
    binary: bool = False
    """The output was a binary mask on a gammatone grid."""
    _shared: dict[Callable[..., Any], Any] = field(default_factory=dict)

    @property
    def rate(self) -> int:
        return self.truth.grid.rate

    @cached_property
    def clean(self) -> Floats:
        """This and the next two are equally long, without what a delay cut off."""
        return self.truth.speech[self.present]

    @cached_property
    def mixture(self) -> Floats:
        return self.truth.mixture[self.present]

    @cached_property
    def processed(self) -> Floats:
        return self.waveform[self.present]

    def shared(self, analyse: Callable[["Observation"], T]) -> T:
        """The result of `analyse`, computed once for all measures."""
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        return self._shared[analyse]


@dataclass(frozen=True)
class MaskObservation:
    """A system's mask, thresholded, on the suite's grid."""

    position: int
    """Its place in the condition."""
    ideal: Bools
    mask: Bools
    threshold: float | None = None
    """None if the system's masks were binary as they came."""
