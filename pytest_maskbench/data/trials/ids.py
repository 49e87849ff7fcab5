"""Finding a score file's ids among a key's."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from pytest_maskbench.arrays import Ints
from pytest_maskbench.data.audio.reading import without_suffix
from pytest_maskbench.data.delimited.columns import TextColumn, Vocabulary
from pytest_maskbench.data.delimited.text import portable


class TrialIds(Vocabulary):
    """The ids of a key and of its score files."""

    def __init__(self) -> None:
        super().__init__(portable)
        self._batches: dict[bytes, array[int]] = {}

    def numbers(self, cells: Sequence[str]) -> "array[int]":
        # Score files mostly list their trials as the key does, and a digest costs less than the look-ups.
        if (digest := sha256("\0".join(cells).encode()).digest()) not in self._batches:
            self._batches[digest] = super().numbers(cells)
        return self._batches[digest]


@dataclass(frozen=True)
class KnownIds:
    """One side of a key's trials. SpeechBrain and others leave the audio suffix out of their ids."""

    ids: list[str]  # sorted and distinct

    def __contains__(self, name: object) -> bool:
        bare = without_suffix(str(name))
        places = (bisect_left(self.ids, beginning) for beginning in (bare, bare + "."))
        return any(without_suffix(self.ids[place]) == bare for place in places if place < len(self.ids))

    def places_of(self, column: TextColumn) -> Ints:
        """Each row's place among the ids, or -1. Suffixes are ignored for all of a column or for none."""
        if column.values == self.ids:
            return column.codes
        names, places = column.values, self._places
        if places.keys().isdisjoint(names) and (bare := _distinct_without_suffix(names)):
            names, places = bare, self._places_without_suffix
        return np.array([places.get(name, -1) for name in names], np.int32)[column.codes]

    @cached_property
    def _places(self) -> dict[str, int]:
        return places_in(self.ids)

    @cached_property
    def _places_without_suffix(self) -> dict[str, int]:
        return places_in(_distinct_without_suffix(self.ids))


def places_in(ids: list[str]) -> dict[str, int]:
    return dict(zip(ids, range(len(ids)), strict=True))


def spelled_as(ids: list[str], others: list[str]) -> dict[str, str]:
    """Each of `others` that is one of `ids` but for an audio suffix, with that id."""
    by_bare = dict(zip(_distinct_without_suffix(ids), ids, strict=False))
    pairs = zip(others, _distinct_without_suffix(others), strict=False)
    return {other: by_bare[bare] for other, bare in pairs if bare in by_bare}


def _distinct_without_suffix(ids: list[str]) -> list[str]:
    """None at all if two would become one."""
    bare = list(map(without_suffix, ids))
    return bare if len(set(bare)) == len(bare) else []
