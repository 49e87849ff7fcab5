"""One utterance of a corpus, and the order in which utterances are listed."""

import re
from dataclasses import dataclass
from pathlib import Path

from immutabledict import immutabledict

# The speaker of every recording in a paired corpus that does not say who speaks.
UNKNOWN_SPEAKER = ""

_NUMBER = re.compile(r"([0-9]{1,100})")  # bounded, since int() refuses thousands of digits

Attributes = immutabledict[str, str]
NO_ATTRIBUTES: Attributes = immutabledict()


@dataclass(frozen=True)
class Recording:
    """Where an utterance is, and what its corpus says about it."""

    id: str  # unique in its corpus, and what a trial list would call it
    path: Path
    speaker: str
    session: str | None = None
    text: str | None = None
    sex: str | None = None  # "female" or "male"
    start: float | None = None  # seconds into the file
    end: float | None = None
    noisy_path: Path | None = None
    channel: int | None = None  # counted from 0; without one, the channels are averaged
    attributes: Attributes = NO_ATTRIBUTES  # the other columns of its corpus's table, by lower-case name


def natural_key(text: str) -> tuple[tuple[str | int, ...], str]:
    """A sort key that puts `s2` before `s10`. The text itself settles ties such as `01` and `1`."""
    parts = _NUMBER.split(text)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), text


def in_order(recordings: list[Recording]) -> list[Recording]:
    """Sorted by speaker, session and id, whatever order the file system listed them in."""
    return sorted(
        recordings, key=lambda r: (natural_key(r.speaker), natural_key(r.session or ""), natural_key(r.id))
    )
