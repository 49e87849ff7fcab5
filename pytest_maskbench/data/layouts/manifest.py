"""A table with a row for each recording, such as Common Voice's."""

from pathlib import Path

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES
from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import DelimitedFile, Head, read_table
from pytest_maskbench.data.groups import read_with_others
from pytest_maskbench.data.layouts.listing import ROLES, Entry, recordings_of
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.recording import Recording

SHAPE = "a CSV file with the columns path and speaker"

_NEVER_EMPTY = ("path", "noisy", "speaker")


def fits(source: Source) -> bool:
    return source.path.is_file() and source.path.suffix.lower() not in AUDIO_SUFFIXES


def read(source: Source) -> list[Recording]:
    table = _table(source.path)
    columns = {role: TextColumn(may_be_empty=role not in _NEVER_EMPTY) for role in table.places}
    others = read_with_others(table, columns)

    def cells(part: dict[str, TextColumn], row: int) -> dict[str, str]:
        return {name: column[row] for name, column in part.items()}

    return recordings_of(
        [
            Entry(source.path, line, cells(columns, row), cells(others, row))
            for row, line in enumerate(table.lines)
        ]
    )


def _table(path: Path) -> DelimitedFile:
    """Pairs of clean and noisy files need not say who speaks."""
    pairs = {"path": (*ROLES["path"], "clean", "cleanwav"), "noisy": ROLES["noisy"]}
    return Head(path).under_header(pairs, ROLES | pairs) or read_table(
        path, {role: ROLES[role] for role in ("path", "speaker")}, ROLES
    )
