"""A user's speaker model behind one interface, whether it embeds or has `enroll` and `score`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

import numpy as np

from pytest_maskbench.arrays import Floats, as_array
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.errors import InputError, SystemFailure
from pytest_maskbench.pipelines.speaker.clips import Clip, batches_of, located_in
from pytest_maskbench.pipelines.speaker.edits import LentAudio, checksums
from pytest_maskbench.pipelines.speaker.normalisation import unit_length
from pytest_maskbench.progress import Progress
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.instance import Instance

# Squares of larger scores would overflow in the statistics.
LARGEST_SCORE = 1e100
# Scores that differ by less than this share of the largest differ by rounding.
ROUNDING = 1e-5


class SpeakerAdapter(Protocol):
    def analysed(self, clips: Iterable[Clip]) -> Iterator[tuple[Clip, Any]]:
        """Each clip in turn, with the form of it that `enroll` and `scores` take."""

    def enroll(self, analyses: Sequence[Any]) -> Any: ...
    def scores(self, models: Sequence[Any], analysis: Any, /) -> Floats: ...


def enrolled(
    adapter: SpeakerAdapter, groups: Sequence[Sequence[Utterance]], clips: Iterable[Clip], progress: Progress
) -> list[Any]:
    """A model for each group. `clips` are those of all the groups, so that a batch can span several."""
    analysed, models = adapter.analysed(clips), []
    for group in groups:
        own, analyses = zip(*islice(analysed, len(group)), strict=True)
        progress(f"{own[0].role} {own[0].number} of {len(groups)}")
        with located_in(*own):
            models.append(adapter.enroll(analyses))
    return models


def adapter_for(instance: Instance, as_audio: Callable[[Floats], Audio]) -> SpeakerAdapter:
    """`as_audio` makes the system's own copy of a clip's samples."""
    if instance.has("enroll") and instance.has("score"):
        if instance.system.arguments and not isinstance(instance.system.declaration.target, type):
            raise SystemFailure("params= has no constructor to go to. Decorate the class, not an instance.")
        if instance.system.options.batch:
            raise SystemFailure(
                "batch= is for a model that returns embeddings, and this one has enroll() and score(), "
                "which take one speaker and one trial at a time. Remove batch=."
            )
        return _Scorer(instance, as_audio)
    if instance.has("__call__") and not instance.has("enroll"):
        return _Embedder(instance, as_audio)
    raise SystemFailure(
        "a speaker model needs both enroll(recordings) and score(model, audio), "
        "or else __call__(audio) returning a vector."
    )


class _Scorer:
    def __init__(self, instance: Instance, as_audio: Callable[[Floats], Audio]) -> None:
        self._instance, self._as_audio = instance, as_audio
        self._has_scored = False

    def analysed(self, clips: Iterable[Clip]) -> Iterator[tuple[Clip, Clip]]:
        return ((clip, clip) for clip in clips)

    def enroll(self, analyses: Sequence[Clip]) -> Any:
        self._instance.reset()
        return self._instance.call("enroll", [self._as_audio(clip.samples()) for clip in analyses])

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
        lent, scores = LentAudio(self._as_audio(clip.samples())), np.zeros(len(models))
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

    def __init__(self, instance: Instance, as_audio: Callable[[Floats], Audio]) -> None:
        self._instance, self._as_audio = instance, as_audio
        self._size: int | None = None
        self._known: dict[str, Floats] = {}

    def analysed(self, clips: Iterable[Clip]) -> Iterator[tuple[Clip, Floats]]:
        for batch in batches_of(clips, self._instance.system.options.batch):
            new = {clip.key or place: clip for place, clip in enumerate(batch) if clip.key not in self._known}
            vectors = dict(zip(new, self._embedded(list(new.values())), strict=True)) if new else {}
            self._known |= {key: vector for key, vector in vectors.items() if isinstance(key, str)}
            for place, clip in enumerate(batch):
                yield clip, self._known[clip.key] if clip.key else vectors[place]

    def enroll(self, analyses: Sequence[Floats]) -> Floats:
        return _unit(np.mean(analyses, axis=0), "the mean of the embeddings")

    def scores(self, models: Sequence[Floats], vector: Floats) -> Floats:
        # Summed row by row, so that equal models get exactly equal scores, which BLAS does not promise.
        return (np.reshape(models, (-1, len(vector))) * vector).sum(axis=1)

    def _embedded(self, clips: Sequence[Clip]) -> Iterator[Floats]:
        with located_in(*clips):
            outputs = self._instance.each([self._as_audio(clip.samples()) for clip in clips])
        for clip, output in zip(clips, outputs, strict=True):
            with located_in(clip):
                vector = self._vector(output)
            yield vector

    def _vector(self, output: Any) -> Floats:
        array = _real(output, "the embedding")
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
        return _unit(array.reshape(-1), "the embedding")


def _unit(vector: Floats, what: str) -> Floats:
    if not vector.any():
        raise SystemFailure(f"{what} is all zeros, so it has no cosine. Return a vector with a direction.")
    return unit_length(vector)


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
