"""NeMo's manifest: a JSON object on each line."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_maskbench.data.delimited.reader import named_columns
from pytest_maskbench.data.delimited.text import numbered_lines, single_spaced
from pytest_maskbench.data.groups import attribute_name
from pytest_maskbench.data.layouts import manifest
from pytest_maskbench.data.layouts.listing import ROLES, Entry, recordings_of
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

SHAPE = "JSON lines with audio_filepath, and label or speaker"

_ROLES = {**ROLES, "speaker": (*ROLES["speaker"], "label"), "offset": (), "duration": ()}


def fits(source: Source) -> bool:
    if not manifest.fits(source):
        return False
    _, first_line = next(numbered_lines(source.path), (0, ""))
    return first_line.startswith(("{", "[{")) or first_line == "["  # an array gets its own diagnosis


def read(source: Source) -> list[Recording]:
    entries = list(_entries(source.path))
    given = {role for entry in entries for role in entry.cells}
    needed = ["path", *sorted(given & {"noisy", "speaker"} or {"speaker"})]
    for entry in entries:
        for role in needed:
            if role not in entry.cells:
                name = {"path": "audio_filepath", "speaker": "label or speaker"}.get(role, role)
                raise entry.error(f"there is no {name}. Add it, or remove the line.")
    return recordings_of(entries)


def _entries(path: Path) -> Iterator[Entry]:
    for line, text in numbered_lines(path):
        where = f"{path}, line {line}"
        fields = _fields(where, text)
        names, cells = list(fields), {}
        for role, (first, *rivals) in named_columns(names, _ROLES).items():
            if rivals:
                both = f"{quoted(names[first])} and {quoted(names[rivals[0]])}"
                raise DataError(f"{where}: {both} could each be the {role}. Rename one.")
            cells[role] = fields.pop(names[first])
        start, duration = (_seconds(where, role, cells.get(role, "0")) for role in ("offset", "duration"))
        attributes = {attribute_name(name): single_spaced(value) for name, value in fields.items()}
        # As in NeMo, a duration of zero is the rest of the file.
        yield Entry(path, line, cells, attributes, start or None, start + duration if duration else None)


def _fields(where: str, text: str) -> dict[str, str]:
    """Those that hold one value, as it is written."""
    try:
        fields = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DataError(f"{where}: {quoted(text)} is not a JSON object. Put one whole object on each line.")
    texts = {name: json.dumps(value) if isinstance(value, bool) else value for name, value in fields.items()}
    return {name: value.strip() for name, value in texts.items() if isinstance(value, str) and value.strip()}


def _seconds(where: str, role: str, text: str) -> float:
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    raise DataError(f"{where}: the {role} {quoted(text)} is not a number of seconds. Correct it.")
