"""A user's speaker model behind one interface, whether it embeds or has `enroll` and `score`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from pytest_maskbench.arrays import Floats, as_array
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.errors import InputError, SystemFailure
from pytest_maskbench.pipelines.speaker.edits import LentAudio, checksums
from pytest_maskbench.systems.instance import Instance

# Squares of larger scores would overflow in the statistics.
LARGEST_SCORE = 1e100
# Scores that differ by less than this share of the largest differ by rounding.
ROUNDING = 1e-5


@dataclass(frozen=True)
class Clip:
    """A recording that is read only when it is needed."""

    audio: Callable[[], Audio]
    key: str | None = None
    """Given where the same samples may come again, so that they are embedded once."""


class SpeakerAdapter(Protocol):
    def enroll(self, clips: Sequence[Clip]) -> Any: ...
    def scores(self, models: Sequence[Any], clip: Clip) -> Floats: ...


def adapter_for(instance: Instance) -> SpeakerAdapter:
    if instance.has("enroll") and instance.has("score"):
        if instance.system.arguments and not isinstance(instance.system.declaration.target, type):
            raise SystemFailure("params= has no constructor to go to. Decorate the class, not an instance.")
        return _Scorer(instance)
    if instance.has("__call__") and not instance.has("enroll"):
        return _Embedder(instance)
    raise SystemFailure(
        "a speaker model needs both enroll(recordings) and score(model, audio), "
        "or else __call__(audio) returning a vector."
    )


class _Scorer:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._has_scored = False

    def enroll(self, clips: Sequence[Clip]) -> Any:
        self._instance.reset()
        return self._instance.call("enroll", [clip.audio() for clip in clips])

    def scores(self, models: Sequence[Any], clip: Clip) -> Floats:
        """Models are watched for edits on the first recording only, since that costs more than audio does."""
        watched = [] if self._has_scored else [list(checksums(model)) for model in models]
        scores = self._scores(models, clip)
        for index, before in enumerate(watched):
            model = models[index]
            # An edit that changes no score, such as scaling to unit length, does no harm.
            if list(checksums(model)) != before and not _repeats(
                self._scores([model], clip)[0], scores, index
            ):
                raise SystemFailure(
                    "score() changes the model that it is given, so each score would depend on the trials "
                    "before it. Work on a copy of the model."
                )
        self._has_scored = True
        return scores

    def _scores(self, models: Sequence[Any], clip: Clip) -> Floats:
        """Every model meets the unedited recording, in one object if the system's own cache allows it."""
        lent, scores = LentAudio(clip.audio()), np.zeros(len(models))
        remembers_edit: bool | None = None
        self._instance.reset()
        for index, model in enumerate(models):
            if index and lent.edited:
                if remembers_edit is None:
                    # A system that edits each object only once would now be scoring unedited samples.
                    lent.restore(new_object=False)
                    remembers_edit = not _repeats(
                        self._score(models[index - 1], lent.audio), scores, index - 1
                    )
                lent.restore(new_object=remembers_edit)
            scores[index] = self._score(model, lent.audio)
        return scores

    def _score(self, model: Any, audio: Audio) -> float:
        return _as_score(self._instance.call("score", model, audio))


def _repeats(again: float, scores: Floats, index: int) -> bool:
    return bool(abs(again - scores[index]) <= ROUNDING * np.abs(scores).max())


class _Embedder:
    """Enrolment averages vectors of unit length, and the score is the cosine."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._size: int | None = None
        self._known: dict[str, Floats] = {}

    def enroll(self, clips: Sequence[Clip]) -> Floats:
        return _unit(np.mean([self._vector(clip) for clip in clips], axis=0), "the mean of the embeddings")

    def scores(self, models: Sequence[Floats], clip: Clip) -> Floats:
        vector = self._vector(clip)
        # Summed row by row, so that equal models get exactly equal scores, which BLAS does not promise.
        return (np.reshape(models, (-1, len(vector))) * vector).sum(axis=1)

    def _vector(self, clip: Clip) -> Floats:
        if clip.key in self._known:
            return self._known[clip.key]
        array = _real(self._instance(clip.audio()), "the embedding")
        if array.size < 2 or array.size != max(array.shape):
            raise SystemFailure(
                f"the embedding has shape {array.shape}, expected one vector of two or more numbers. "
                "Pool over time, or give the model enroll() and score() methods."
            )
        self._size = self._size or array.size
        if array.size != self._size:
            raise SystemFailure(
                f"the embedding has {array.size} values, but earlier ones had {self._size}. Pool over time."
            )
        vector = _unit(array.reshape(-1), "the embedding")
        if clip.key:
            self._known[clip.key] = vector
        return vector


def _unit(vector: Floats, what: str) -> Floats:
    if not vector.any():
        raise SystemFailure(f"{what} is all zeros, so it has no cosine. Return a vector with a direction.")
    vector = vector / np.abs(vector).max()
    return vector / np.linalg.norm(vector)


def _real(output: Any, what: str) -> Floats:
    try:
        array = as_array(output, what)
    except InputError as error:
        raise SystemFailure(str(error)) from None
    if array.dtype.kind == "c":
        raise SystemFailure(f"{what} is complex, expected real numbers. Take the magnitude.")
    return array.astype(np.float64)


def _as_score(output: Any) -> float:
    if isinstance(output, float | np.floating) and not np.isfinite(output):
        raise SystemFailure(
            f"the score is {'NaN' if np.isnan(output) else 'infinite'}. "
            "Look for a division by zero or the logarithm of zero."
        )
    array = _real(output, "the score")
    if array.size != 1:
        raise SystemFailure(f"the score has shape {array.shape}, expected one number. Average over frames.")
    if abs(array.item()) > LARGEST_SCORE:
        raise SystemFailure(f"the score is {array.item():.3g}, beyond {LARGEST_SCORE:g}. Take its logarithm.")
    return array.item()
