"""Transcripts that are kept apart from a corpus: a folder of text files, a table, or Kaldi's `text`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_maskbench.data.audio.reading import visible_files, without_suffix
from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import Head
from pytest_maskbench.data.delimited.text import numbered_lines, portable, read_keyed_lines, single_spaced
from pytest_maskbench.data.groups import PATH_NAMES, UTTERANCE_NAMES
from pytest_maskbench.data.layouts.listing import ROLES
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

# In order of preference, since a column called `id` may only count the rows.
_ID_COLUMNS = ({"path": PATH_NAMES}, {"utterance": UTTERANCE_NAMES}, {"id": ("name",)})


def with_transcripts(recordings: list[Recording], path: Path) -> list[Recording]:
    """Each recording with its text, which `path` gives under its id, its clean name or its noisy name."""
    transcripts = _in_folder(path) if path.is_dir() else _in_file(path)
    transcribed = []
    for recording in recordings:
        text = next((transcripts[name] for name in _names(recording) if name in transcripts), "")
        if isinstance(text, Path):
            text = " ".join(line for _, line in numbered_lines(text))
        transcribed.append(replace(recording, text=single_spaced(text)))
    if missing := [recording.id for recording in transcribed if not recording.text]:
        form = (
            "a file NAME.txt"
            if path.is_dir()
            else "a line of NAME and text, or a row under the header id,text"
        )
        raise DataError(
            f"{path} has no transcript for {first_few(missing, 20)}. "
            f"Give each recording {form}, where NAME is its id or its file's name."
        )
    return transcribed


def _names(recording: Recording) -> Iterator[str]:
    """The most specific first."""
    yield without_suffix(portable(recording.id))
    if recording.session and (recording.start is not None or recording.end is not None):
        return  # a segment says only a part of what its file does
    for path in filter(None, (recording.path, recording.noisy_path)):
        name = without_suffix(portable(str(path.absolute())))
        folders = name.split("/")
        yield from ("/".join(folders[first:]) for first in range(len(folders) - 1))
        yield f"{folders[-1].partition('_')[0]}/{folders[-1]}"  # as in VCTK's txt/p232/p232_001.txt
        yield folders[-1]


def _in_folder(folder: Path) -> dict[str, str | Path]:
    files = (file for file in visible_files(folder) if file.suffix.lower() == ".txt")
    return {without_suffix(portable(str(file.relative_to(folder).with_suffix("")))): file for file in files}


def _in_file(path: Path) -> dict[str, str | Path]:
    firsts: dict[str, tuple[int, str]] = {}
    for line, name, text in _rows(path):
        first, known = firsts.setdefault(without_suffix(portable(name)).removeprefix("./"), (line, text))
        if known != text:
            raise DataError(
                f"{path}, line {line}: {quoted(name)} has another text on line {first}. Keep one."
            )
    return {name: text for name, (_, text) in firsts.items()}


def _rows(path: Path) -> Iterator[tuple[int, str, str]]:
    head = Head(path)
    for separator in " *":  # between spaces, any sentence with the words "file" and "text" would be a header
        del head.rows[separator]
    for id_column in _ID_COLUMNS:
        if table := head.under_header({**id_column, "text": ROLES["text"]}, {}):
            names, texts = TextColumn(), TextColumn(may_be_empty=True)
            table.read({**dict.fromkeys(id_column, names), "text": texts})
            yield from ((line, names[row], texts[row]) for row, line in enumerate(table.lines))
            return
    for name, (line, text) in read_keyed_lines(path).items():
        if "\t" in text:
            raise DataError(f"{path}, line {line} has several columns. Add a header that names id and text.")
        yield line, name, text
