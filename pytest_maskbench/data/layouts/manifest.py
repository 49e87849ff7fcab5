"""A table with a row for each recording."""

import os
import posixpath
import unicodedata
from pathlib import Path

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES
from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import DelimitedFile, read_table
from pytest_maskbench.data.delimited.text import composed, portable
from pytest_maskbench.data.groups import PATH_NAMES, SPEAKER_NAMES, attribute_name, other_columns
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.layouts.speaker_facts import SEXES
from pytest_maskbench.data.recording import Attributes, Recording
from pytest_maskbench.messages import quoted

SHAPE = "a CSV file with the columns path and speaker"

TEXT_NAMES = ("transcript", "transcription", "sentence", "phrase")
_REQUIRED = {
    "path": PATH_NAMES,
    "speaker": SPEAKER_NAMES,
}
_OPTIONAL = {
    "session": ("sessionid", "chapter", "chapterid"),
    "text": TEXT_NAMES,
    "sex": ("gender",),
}


def fits(source: Source) -> bool:
    return source.path.is_file() and source.path.suffix.lower() not in AUDIO_SUFFIXES


def read(source: Source) -> list[Recording]:
    table = read_table(source.path, _REQUIRED, _OPTIONAL)
    columns = {role: TextColumn(composed, may_be_empty=role in _OPTIONAL) for role in table.places}
    columns["path"] = TextColumn(lambda name: name.replace("\\", "/"))
    others = other_columns(table)
    table.read(columns, others)
    named = {attribute_name(table.header[place]): column for place, column in others.items()}
    recordings: list[Recording] = []
    first_rows: dict[Path, int] = {}
    for row in range(len(table.lines)):
        cells = {role: column[row] for role, column in columns.items()}
        path = _audio_path(table, row, cells["path"])
        if (first := first_rows.setdefault(path.resolve(), row)) != row:
            raise table.error(row, f"{quoted(cells['path'])} is on line {table.lines[first]} too. Keep one.")
        recordings.append(
            Recording(
                id=posixpath.normpath(portable(cells["path"])),
                path=path,
                speaker=cells["speaker"],
                session=cells.get("session") or None,
                text=" ".join(cells.get("text", "").split()) or None,
                sex=SEXES.get(cells.get("sex", "").lower()),
                attributes=Attributes({name: column[row] for name, column in named.items() if column[row]}),
            )
        )
    _check_speakers(table, recordings)
    _check_sessions(table, recordings)
    return recordings


def _audio_path(table: DelimitedFile, row: int, name: str) -> Path:
    # A name and its file may have come from systems that spell accents differently.
    spellings = (name, composed(name), unicodedata.normalize("NFD", name))
    for path in filter(os.path.isfile, (table.path.parent / spelling for spelling in spellings)):
        return path
    raise table.error(row, f"{quoted(name)} is not a file. Paths are relative to {table.path.parent}.")


def _check_speakers(table: DelimitedFile, recordings: list[Recording]) -> None:
    """`Ann` and `ann` would be each other's impostors."""
    spellings: dict[str, str] = {}
    for row, speaker in enumerate(recording.speaker for recording in recordings):
        if (other := spellings.setdefault(" ".join(speaker.casefold().split()), speaker)) != speaker:
            raise table.error(
                row, f"{quoted(speaker)} may be the speaker {quoted(other)}. Spell them alike, or rename one."
            )


def _check_sessions(table: DelimitedFile, recordings: list[Recording]) -> None:
    """An unnamed session would count as a separate one, and leak into the test."""
    with_sessions = {recording.speaker for recording in recordings if recording.session}
    for row, recording in enumerate(recordings):
        if recording.session is None and recording.speaker in with_sessions:
            raise table.error(
                row, "the session is empty, but this speaker's other rows have one. Fill it in."
            )
