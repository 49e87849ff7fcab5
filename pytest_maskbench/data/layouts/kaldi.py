"""A Kaldi data folder. Its files are only read: a pipeline in wav.scp is never run."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from pytest_maskbench.data.audio.reading import open_audio
from pytest_maskbench.data.delimited.text import read_keyed_lines
from pytest_maskbench.data.layouts.decoders import Decoded, decoded_by
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.layouts.speaker_facts import SEXES
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

SHAPE = "a folder with wav.scp and utt2spk"

_Audio = tuple[Path, int | None]  # file and channel


class _Segment(NamedTuple):
    recording: str
    channel: int | None
    start: float | None = None
    end: float | None = None


def fits(source: Source) -> bool:
    return (_folder(source) / "wav.scp").is_file()


def read(source: Source) -> list[Recording]:
    folder = _folder(source)
    audio = _audio(folder / "wav.scp")
    if segmented := (folder / "segments").exists():
        segments = _segments(folder / "segments", audio)
    else:
        segments = {name: _Segment(name, channel) for name, (_, channel) in audio.items()}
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
            path=audio[recording][0],
            speaker=speakers[name],
            session=recording if segmented else None,
            text=texts[name][1] if name in texts else None,
            sex=sexes.get(speakers[name]),
            start=start,
            end=end,
            channel=channel,
        )
        for name, (recording, channel, start, end) in segments.items()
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


def _audio(scp: Path) -> dict[str, _Audio]:
    # Relative paths start from the recipe's folder, which is usually two above the data folder.
    folder = scp.parent.absolute()
    bases = (folder, *folder.parents[:3])
    audio = {}
    for name, (line, entry) in read_keyed_lines(scp).items():
        where = f"{scp}, line {line}: {quoted(entry)}"
        try:
            decoded = decoded_by(entry) if entry.endswith("|") or entry.startswith("|") else Decoded(entry)
        except ValueError as reason:
            raise _changes_audio(where, str(reason)) from None
        candidates = {base / decoded.file.replace("\\", "/") for base in bases}
        found = sorted({path.resolve() for path in filter(os.path.isfile, candidates)})
        if len(found) != 1:
            missing = "is not a file" if decoded.file == entry else "names a file that is not there"
            problem = f"could be {first_few(found, 4, ' or ')}" if found else missing
            raise DataError(f"{where} {problem}. Give the audio file's absolute path.")
        if decoded.rate:
            with open_audio(found[0]) as sound:
                if sound.samplerate != decoded.rate:
                    raise _changes_audio(where, f"it resamples {sound.samplerate} Hz to {decoded.rate} Hz")
        audio[name] = found[0], decoded.channel
    return audio


def _changes_audio(where: str, reason: str) -> DataError:
    return DataError(
        f"{where} is a shell pipeline, and {reason}. Nothing in a data file is run: "
        "save the pipeline's output as an audio file, and give that file's path."
    )


def _segments(path: Path, audio: dict[str, _Audio]) -> dict[str, _Segment]:
    segments = {}
    for name, (line, rest) in read_keyed_lines(path).items():
        try:
            recording, first, last, *fifth = rest.split()
            start, end = float(first), float(last)
            (stated,) = [int(word) for word in fifth] if fifth else (None,)
        except ValueError:
            expected = "utterance, recording, start, end and perhaps a channel's number"
            raise _unexpected(path, line, f"{name} {rest}", expected) from None
        if recording not in audio:
            raise _unexpected(path, line, recording, "a recording that wav.scp lists")
        if not 0 <= start < math.inf or not (end == -1 or start < end < math.inf):
            raise _unexpected(path, line, f"{first} {last}", "a start, and a later end or -1, in seconds")
        _, piped = audio[recording]  # a pipeline that picks a channel leaves only one
        if stated and (stated < 0 or piped is not None):
            raise _unexpected(path, line, str(stated), "a channel that the recording has, counted from 0")
        channel = stated if piped is None else piped
        segments[name] = _Segment(recording, channel, start, None if end == -1 else end)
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
