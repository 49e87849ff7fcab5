"""A recording that has been checked, and that is known by its content."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_maskbench.data.cache.store import audio_memo
from pytest_maskbench.data.corpora.inspection import inspect_recordings
from pytest_maskbench.data.recording import Recording


@dataclass(frozen=True)
class Utterance:
    recording: Recording
    digest: str
    noisy_digest: str | None
    seconds: float
    rate: int
    offset: int = 0
    """How many samples, at `rate`, its noisy twin is late."""

    @property
    def speaker(self) -> str:
        return self.recording.speaker


def inspected(recordings: Sequence[Recording]) -> dict[Recording, Utterance]:
    facts = inspect_recordings(recordings, audio_memo())
    return {
        recording: Utterance(recording, fact.digest, fact.noisy_digest, fact.seconds, fact.rate)
        for recording, fact in zip(recordings, facts, strict=True)
    }


def by_content(utterances: Iterable[Utterance]) -> list[Utterance]:
    """In an order that does not depend on names, so that any layout gives the same suite."""
    return sorted(utterances, key=lambda utterance: (utterance.digest, utterance.noisy_digest or ""))


def by_speaker(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    """Each speaker's utterances, with speakers and utterances both in order of content."""
    grouped: dict[str, list[Utterance]] = {}
    for utterance in by_content(utterances):
        grouped.setdefault(utterance.speaker, []).append(utterance)
    return grouped
