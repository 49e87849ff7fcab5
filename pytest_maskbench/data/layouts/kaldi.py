"""A Kaldi data folder. Its files are only read: a pipeline in wav.scp is never run."""

import math
import os
from pathlib import Path

from pytest_maskbench.data.delimited.text import read_keyed_lines
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.layouts.speaker_facts import SEXES
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

SHAPE = "a folder with wav.scp and utt2spk"

_Segment = tuple[str, float | None, float | None]  # recording, start, end


def fits(source: Source) -> bool:
    return (_folder(source) / "wav.scp").is_file()


def read(source: Source) -> list[Recording]:
    folder = _folder(source)
    paths = _audio_paths(folder / "wav.scp")
    segmented = (folder / "segments").exists()
    segments: dict[str, _Segment] = (
        _segments(folder / "segments", paths) if segmented else {name: (name, None, None) for name in paths}
    )
    speakers = read_utt2spk(folder / "utt2spk")
    if unmatched := sorted(speakers.keys() ^ segments.keys()):
        raise DataError(
            f"{folder}: only one of utt2spk and {'segments' if segmented else 'wav.scp'} lists "
            f"{first_few(unmatched)}. List the same utterances in both."
        )
    texts = read_keyed_lines(folder / "text") if (folder / "text").exists() else {}
    sexes = _sexes(folder / "spk2gender") if (folder / "spk2gender").exists() else {}
    return [
        Recording(
            id=name,
            path=paths[recording],
            speaker=speakers[name],
            session=recording if segmented else None,
            text=texts[name][1] if name in texts else None,
            sex=sexes.get(speakers[name]),
            start=start,
            end=end,
        )
        for name, (recording, start, end) in segments.items()
    ]


def read_utt2spk(path: Path) -> dict[str, str]:
    """Each utterance's speaker."""
    speakers = {}
    for name, (line, speaker) in read_keyed_lines(path).items():
        if len(speaker.split()) != 1:
            raise _unexpected(path, line, f"{name} {speaker}", "an utterance, a space and one speaker")
        speakers[name] = speaker
    return speakers


def _folder(source: Source) -> Path:
    return source.path.parent if source.path.name == "wav.scp" else source.path


def _audio_paths(scp: Path) -> dict[str, Path]:
    # Relative paths start from the recipe's folder, which is usually two above the data folder.
    folder = scp.parent.absolute()
    bases = (folder, *folder.parents[:3])
    paths = {}
    for name, (line, entry) in read_keyed_lines(scp).items():
        where = f"{scp}, line {line}: {quoted(entry)}"
        if entry.endswith("|") or entry.startswith("|"):
            raise DataError(
                f"{where} is a shell pipeline, and nothing in a data file is run. "
                "Give the path of an audio file; WAV, FLAC and uncompressed SPHERE need no conversion."
            )
        candidates = {base / entry.replace("\\", "/") for base in bases}
        found = sorted({path.resolve() for path in filter(os.path.isfile, candidates)})
        if len(found) != 1:
            problem = f"could be {first_few(found, 4, ' or ')}" if found else "is not a file"
            raise DataError(f"{where} {problem}. Give the audio file's absolute path.")
        paths[name] = found[0]
    return paths


def _segments(path: Path, recordings: dict[str, Path]) -> dict[str, _Segment]:
    segments: dict[str, _Segment] = {}
    for name, (line, rest) in read_keyed_lines(path).items():
        try:
            recording, first, last = rest.split()
            start, end = float(first), float(last)
        except ValueError:
            raise _unexpected(path, line, f"{name} {rest}", "utterance, recording, start and end") from None
        if recording not in recordings:
            raise _unexpected(path, line, recording, "a recording that wav.scp lists")
        if not 0 <= start < math.inf or not (end == -1 or start < end < math.inf):
            raise _unexpected(path, line, f"{first} {last}", "a start, and a later end or -1, in seconds")
        segments[name] = recording, start, None if end == -1 else end
    return segments


def _sexes(path: Path) -> dict[str, str]:
    sexes = {}
    for speaker, (line, sex) in read_keyed_lines(path).items():
        if sex.lower() not in SEXES:
            raise _unexpected(path, line, sex, "f or m")
        sexes[speaker] = SEXES[sex.lower()]
    return sexes


def _unexpected(path: Path, line: int, text: str, expected: str) -> DataError:
    return DataError(f"{path}, line {line}: found {quoted(text)}, expected {expected}.")
