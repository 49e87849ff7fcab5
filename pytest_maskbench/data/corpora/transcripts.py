"""What is said in a corpus's recordings, from a folder of text files or from a table."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES, visible_files
from pytest_maskbench.data.delimited.columns import TextColumn
from pytest_maskbench.data.delimited.reader import read_table
from pytest_maskbench.data.delimited.text import numbered_lines, portable, single_spaced
from pytest_maskbench.data.groups import PATH_NAMES
from pytest_maskbench.data.layouts.manifest import TEXT_NAMES
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

Name = tuple[str, ...]


def with_transcripts(recordings: list[Recording], path: Path) -> list[Recording]:
    """A transcript bears its recording's name, after any of the folders that lead to it."""
    texts = _in_folder(path) if path.is_dir() else _in_table(path)

    def text_of(recording: Recording) -> str | None:
        # A segment shares its file with others, and has only its id.
        name = _name(str(recording.path.absolute()) if recording.start is None else recording.id)
        return next((texts[name[first:]] for first in range(len(name)) if name[first:] in texts), None)

    transcribed = [replace(recording, text=text_of(recording)) for recording in recordings]
    if lacking := [recording.id for recording in transcribed if not recording.text]:
        raise DataError(
            f"{path} has no transcript for {first_few(lacking)}. Give a folder with a .txt file named as "
            "each clean recording is, or a table with the columns file and text."
        )
    return transcribed


def _name(text: str) -> Name:
    path = PurePosixPath(portable(text))
    return (path.with_suffix("") if path.suffix.lower() in (*AUDIO_SUFFIXES, ".txt") else path).parts


def _in_folder(folder: Path) -> dict[Name, str]:
    files = [file for file in visible_files(folder) if file.suffix.lower() == ".txt"]
    # VCTK keeps a folder for each speaker, and VoiceBank-DEMAND has the same recordings in one.
    flat = len({file.name for file in files}) == len(files)
    return {
        _name(file.name if flat else str(file.relative_to(folder))): single_spaced(
            " ".join(line for _, line in numbered_lines(file))
        )
        for file in files
    }


def _in_table(path: Path) -> dict[Name, str]:
    table = read_table(path, {"file": ("path", "id", *PATH_NAMES), "text": TEXT_NAMES})
    names, said = TextColumn(), TextColumn(single_spaced, may_be_empty=True)
    table.read({"file": names, "text": said})
    texts: dict[Name, str] = {}
    for row in range(len(table.lines)):
        if texts.setdefault(_name(names[row]), said[row]) != said[row]:
            raise table.error(row, f"{quoted(names[row])} has another transcript above. Keep one.")
    return texts
