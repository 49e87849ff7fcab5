"""Finding a suite's noise recordings and room responses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_maskbench.data.audio.reading import audio_files, read_audio
from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.cache.store import audio_memo, source_digest
from pytest_maskbench.data.corpora.inspection import inspect_file
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.dsp.channels import dies_away
from pytest_maskbench.errors import SuiteError

# A recorded bang dies away as a response does. OpenSLR 28 tells them apart by this word.
_NAMED_NOISE = re.compile(r"(?<![a-z])noise(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class SoundFile:
    """A noise recording or a room response."""

    path: Path
    digest: str
    seconds: float


def sound_files(paths: Sequence[Path]) -> list[SoundFile]:
    """In order of content."""
    return _by_content([file for path in paths for file in _found(path)])


def room_responses(paths: Sequence[Path]) -> tuple[list[SoundFile], list[Path]]:
    """The responses, known by their first channel, and the files in folders that are something else."""
    rooms: list[SoundFile] = []
    others: list[Path] = []
    for path in paths:
        files = list(_found(path, channel=0))
        decaying = _dying_away(files)
        kept = {file for file in decaying if file.path == path or not _NAMED_NOISE.search(file.path.stem)}
        if not kept:
            raise SuiteError(
                f"rooms: {path} {'holds no' if path.is_dir() else 'is not a'} room response. A response dies "
                "away after its peak, and one in a folder is not named 'noise'. Give noise under 'noises:'."
            )
        rooms += kept
        others += [file.path for file in files if file not in kept]
    return _by_content(rooms), others


def _found(path: Path, channel: int | None = None) -> Iterator[SoundFile]:
    files = audio_files(path) if path.is_dir() else [path]
    if not files:
        raise SuiteError(f"{path} holds no audio files.")
    for file in files:
        facts = inspect_file(file, audio_memo(), channel)
        yield SoundFile(file, facts.digest, facts.seconds)


def _dying_away(files: Sequence[SoundFile]) -> list[SoundFile]:
    keys = {file: digest_of("dies away", source_digest("dsp"), file.digest) for file in files}
    known = recall(audio_memo(), keys.values())
    learnt = {
        key: str(dies_away(*read_audio(file.path, channel=0)))
        for file, key in keys.items()
        if key not in known
    }
    remember(audio_memo(), learnt)
    known |= learnt
    return [file for file in files if known[keys[file]] == str(True)]


def _by_content(files: Sequence[SoundFile]) -> list[SoundFile]:
    return sorted(files, key=lambda file: file.digest)
