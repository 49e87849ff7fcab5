"""What a layout is given: a path, and the audio files below it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES, UNDECODABLE_SUFFIXES, visible_files
from pytest_maskbench.data.delimited.text import composed
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few


class AudioFile(NamedTuple):
    """An audio file, and the folders and file name that lead to it."""

    path: Path
    parts: tuple[str, ...]

    @property
    def id(self) -> str:
        return "/".join(self.parts)


@dataclass(frozen=True)
class Source:
    path: Path

    @cached_property
    def entries(self) -> list[AudioFile]:
        """Every audio file below the path. There is at least one."""
        files = visible_files(self.path)
        audio = [file for file in files if file.suffix.lower() in AUDIO_SUFFIXES]
        if others := [file for file in files if file.suffix.lower() in UNDECODABLE_SUFFIXES]:
            converted = {file.with_suffix("") for file in audio}
            if left := [file for file in others if file.with_suffix("") not in converted]:
                raise DataError(f"{first_few(left, 3)} cannot be decoded. Convert them to WAV or FLAC.")
        if not audio:
            raise DataError(f"{self.path} holds no audio files ({' '.join(sorted(AUDIO_SUFFIXES))}).")
        above = len(self.path.parts)
        return [AudioFile(file, tuple(map(composed, file.parts[above:]))) for file in audio]

    def has_depth(self, depth: int) -> bool:
        """Whether the path is a folder, and each file is `depth` names below it."""
        return self.path.is_dir() and all(len(entry.parts) == depth for entry in self.entries)

    def tails(self, depth: int) -> list[AudioFile]:
        """The entries by their last `depth` names, if all share the folders above those; else none.

        A corpus that is known by its file names may lie in a wrapper such as `wav/`, but not in several.
        """
        if not self.path.is_dir() or len({entry.parts[:-depth] for entry in self.entries}) > 1:
            return []
        return [AudioFile(entry.path, entry.parts[-depth:]) for entry in self.entries]

    def matches(self, depth: int, pattern: str) -> bool:
        """Whether there are such tails, and each matches the pattern but for its suffix and letter case."""
        tails, regex = self.tails(depth), re.compile(rf"(?:{pattern})\.\w+", re.IGNORECASE)
        return bool(tails) and all(regex.fullmatch(entry.id) for entry in tails)


def nearby(folder: Path, name: str) -> Iterator[Path]:
    """What has this name in a folder or the two above it, nearest first. Corpora keep their notes there."""
    folder = folder.absolute()
    return (parent / name for parent in (folder, *folder.parents[:2]) if (parent / name).exists())
