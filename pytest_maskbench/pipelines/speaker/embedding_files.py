"""Cosine scores of a key's trials from a file of embeddings, normalised as a run would normalise them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytest_maskbench.arrays import Array, Floats, Ints
from pytest_maskbench.data.embeddings import ONE_FOR_A_MODEL, read_embeddings
from pytest_maskbench.data.trials.files import Key, Scores
from pytest_maskbench.data.trials.ids import spelled_as
from pytest_maskbench.errors import DataError, InputError
from pytest_maskbench.messages import first_few, quoted
from pytest_maskbench.pipelines.speaker.normalisation import (
    BY_MODEL,
    BY_TEST,
    cohort_moments,
    normalised,
    unit_length,
)
from pytest_maskbench.systems.declaration import Norm, Options
from pytest_maskbench.threads import one_thread

# How many rows are worked on at once, which bounds the memory.
ROWS = 512


@dataclass(frozen=True)
class EmbeddingFile:
    path: Path
    cohort: Path | None = None
    norm: Norm | None = None
    cohort_size: int = Options.cohort_size

    @property
    def arguments(self) -> list[str]:
        """Those of `maskbench score` that give its row."""
        normalising = [f"--cohort=./{self.cohort.name}", f"--norm={self.norm}"] if self.cohort else []
        size = [f"--cohort-size={self.cohort_size}"] * (self.norm == "as")
        return [f"--embeddings=./{self.path.name}", *normalising, *size]

    def scores(self, key: Key) -> Scores:
        ids = list(dict.fromkeys(key.enrol_ids + key.test_ids))
        places = {name: place for place, name in enumerate(ids)}
        enrol, test = key.enrol, np.array([places[name] for name in key.test_ids])[key.test]
        for trial in np.flatnonzero((enrol == test) & ~key.target)[:1]:
            raise DataError(
                f"{key.name(trial)} is a non-target trial, so the key uses one id for a model and for a "
                f"recording, and {self.path} cannot tell them apart. Give the models ids of their own."
            )
        vectors = _unit_rows(self._embeddings_of(ids, key))
        with one_thread():
            scores = np.concatenate(
                [(vectors[enrol[rows]] * vectors[test[rows]]).sum(axis=1) for rows in _slices(len(test))]
            )
            if self.cohort:
                sides = [enrol] * (self.norm in BY_MODEL) + [test] * (self.norm in BY_TEST)
                cohort = self._cohort(self.cohort, vectors, places)
                moments = self._moments(vectors, np.unique(np.concatenate(sides)), cohort)
                scores = normalised(scores, *(moments[:, side] for side in sides))
        return Scores(scores, 0)

    def _embeddings_of(self, ids: list[str], key: Key) -> list[Array]:
        found = read_embeddings(self.path)
        if not all(name in found for name in ids):
            found |= {name: found[own] for name, own in spelled_as(list(found), ids).items()}
        if missing := [name for name in ids if name not in found]:
            advice = "Give one file with every enrolment and test id, spelled as in the key"
            if set(missing).isdisjoint(key.test_ids):
                advice = f"All are enrolment ids. {ONE_FOR_A_MODEL}, under its id in the key"
            raise DataError(
                f"{self.path} has no embedding for {len(missing)} of the key's {len(ids)} ids: "
                f"{first_few(map(quoted, missing), 3)}. Its own are like {quoted(next(iter(found)))}. "
                f"{advice}."
            )
        return [found[name] for name in ids]

    def _cohort(self, path: Path, vectors: Floats, places: Mapping[str, int]) -> Floats:
        members = read_embeddings(path)
        cohort = _unit_rows(list(members.values()))
        if cohort.shape[1] != vectors.shape[1]:
            raise DataError(
                f"The cohort {path} has embeddings of {cohort.shape[1]} numbers, and {self.path} of "
                f"{vectors.shape[1]}. Make both with one model."
            )
        if len(cohort) < (fewest := self.cohort_size if self.norm == "as" else 2):
            advice = "Give it more, or a smaller --cohort-size." if fewest > 2 else "Give it more."
            raise DataError(f"The cohort {path} needs {fewest} embeddings, and has {len(cohort)}. {advice}")
        # A copy is known by its numbers. One that was embedded again or rounded is known by its id too.
        names = dict(zip(map(_as_bytes, cohort), members, strict=True))
        if tested := [names[own] for own in map(_as_bytes, vectors) if own in names] or [
            name
            for name, member in zip(members, cohort, strict=True)
            if (place := places.get(name)) is not None and np.allclose(member, vectors[place], atol=1e-3)
        ]:
            raise DataError(
                f"The cohort {path} holds recordings of the key's own trials: "
                f"{first_few(map(quoted, tested), 3)}. Make it from other speakers."
            )
        return cohort

    def _moments(self, vectors: Floats, needed: Ints, cohort: Floats) -> Floats:
        moments, top = np.empty((2, len(vectors))), self.cohort_size if self.norm == "as" else None
        try:
            for rows in _slices(len(needed)):
                moments[:, needed[rows]] = cohort_moments(vectors[needed[rows]] @ cohort.T, top)
        except InputError:
            raise DataError(
                f"The cohort {self.cohort} gives an embedding scores that are all equal, so they cannot set "
                "a scale. Does it repeat one vector?"
            ) from None
        return moments


def _as_bytes(vector: Floats) -> bytes:
    return vector.astype(np.float32).tobytes()


def _slices(count: int) -> Iterator[slice]:
    return (slice(start, start + ROWS) for start in range(0, count, ROWS))


def _unit_rows(embeddings: Sequence[Array]) -> Floats:
    vectors = np.array(embeddings, np.float64)
    for rows in _slices(len(vectors)):
        vectors[rows] = unit_length(vectors[rows])
    return vectors
