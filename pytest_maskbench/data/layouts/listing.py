"""Recordings that a file lists one by one, as a table or as JSON lines."""

import os
import posixpath
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_maskbench.data.delimited.text import composed, plain_spelling, portable, single_spaced
from pytest_maskbench.data.groups import PATH_NAMES, SPEAKER_NAMES
from pytest_maskbench.data.layouts.speaker_facts import SEXES
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Attributes, Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

# Each role's other names.
ROLES = {
    "path": (*PATH_NAMES, "cleanpath", "cleanfile", "cleanfilepath"),
    "noisy": ("noisypath", "noisyfile", "noisyfilepath", "noisywav", "mixturepath"),
    "speaker": SPEAKER_NAMES,
    "session": ("sessionid", "chapter", "chapterid"),
    "text": ("transcript", "transcription", "sentence", "phrase"),
    "sex": ("gender",),
}


@dataclass(frozen=True)
class Entry:
    listing: Path
    line: int
    cells: dict[str, str]  # by role
    attributes: dict[str, str]
    start: float | None = None
    end: float | None = None

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.listing}, line {self.line}: {problem}")


def recordings_of(entries: list[Entry]) -> list[Recording]:
    recordings = list(map(_recording, entries))
    _check_repeats(entries, recordings)
    _check_speakers(entries, recordings)
    _check_sessions(entries, recordings)
    return _told_apart(entries, recordings)


def _recording(entry: Entry) -> Recording:
    cells = entry.cells
    return Recording(
        id=_id(cells["path"]),
        path=_audio_path(entry, "path"),
        speaker=composed(cells.get("speaker", UNKNOWN_SPEAKER)),
        session=composed(cells.get("session", "")) or None,
        text=single_spaced(cells.get("text", "")) or None,
        sex=SEXES.get(plain_spelling(cells.get("sex", ""))),
        start=entry.start,
        end=entry.end,
        noisy_path=_audio_path(entry, "noisy") if "noisy" in cells else None,
        attributes=Attributes({name: text for name, text in entry.attributes.items() if text}),
    )


def _id(name: str) -> str:
    return posixpath.normpath(portable(name))


def _audio_path(entry: Entry, role: str) -> Path:
    name, folder = entry.cells[role].replace("\\", "/"), entry.listing.parent
    # A name and its file may have come from systems that spell accents differently.
    spellings = (name, composed(name), unicodedata.normalize("NFD", name))
    # Common Voice keeps its audio in clips/, and leaves that out of its paths.
    candidates = (base / spelling for base in (folder, folder / "clips") for spelling in spellings)
    for path in filter(os.path.isfile, candidates):
        return path
    advice = " If that column does not hold the noisy files, rename it." if role == "noisy" else ""
    raise entry.error(f"{quoted(name)} is not a file. Paths are relative to {folder}.{advice}")


def _told_apart(entries: list[Entry], recordings: list[Recording]) -> list[Recording]:
    """A file that is listed twice has several noisy twins or several segments, which go into the ids."""
    uses = Counter(recording.id for recording in recordings)
    is_segmented = len({(r.id, r.start, r.end) for r in recordings}) > len(uses)
    distinct = []
    for entry, recording in zip(entries, recordings, strict=True):
        name, session = recording.id, recording.session
        if uses[name] > 1:
            name += f"+{_id(entry.cells['noisy'])}" if recording.noisy_path else ""
            name += f"@{recording.start or 0.0}" if is_segmented else ""
        distinct.append(
            replace(recording, id=name, session=session or (recording.id if is_segmented else None))
        )
    return distinct


def _check_repeats(entries: list[Entry], recordings: list[Recording]) -> None:
    firsts: dict[object, Entry] = {}
    for entry, r in zip(entries, recordings, strict=True):
        audio = r.path.resolve(), r.noisy_path and r.noisy_path.resolve(), r.start or 0.0
        if (first := firsts.setdefault(audio, entry)) is not entry:
            raise entry.error(f"{quoted(entry.cells['path'])} is on line {first.line} too. Keep one.")
        if audio[0] == audio[1]:
            raise entry.error(
                f"{quoted(entry.cells['path'])} is both the clean and the noisy file. Correct one."
            )


def _check_speakers(entries: list[Entry], recordings: list[Recording]) -> None:
    """`Ann` and `ann` would be each other's impostors."""
    spellings: dict[str, str] = {}
    for entry, speaker in zip(entries, (recording.speaker for recording in recordings), strict=True):
        if (other := spellings.setdefault(plain_spelling(speaker), speaker)) != speaker:
            raise entry.error(
                f"{quoted(speaker)} may be the speaker {quoted(other)}. Spell them alike, or rename one."
            )


def _check_sessions(entries: list[Entry], recordings: list[Recording]) -> None:
    """An unnamed session would count as a separate one, and leak into the test."""
    with_sessions = {recording.speaker for recording in recordings if recording.session}
    for entry, recording in zip(entries, recordings, strict=True):
        if recording.session is None and recording.speaker in with_sessions:
            raise entry.error("the session is empty, but this speaker's other rows have one. Fill it in.")
