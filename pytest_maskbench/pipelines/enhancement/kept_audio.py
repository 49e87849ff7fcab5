"""Outputs as files to listen to, named so that `mb.folder` reads them back."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath

import soundfile

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES
from pytest_maskbench.data.files import digest_of, replacing
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.suites.stimuli import Stimuli

# What no file system, and no listing of a folder, would object to.
_PLAIN_NAME = re.compile(r"""[^./\\:*?"<>|][^/\\:*?"<>|]{0,150}(?<![. ])""")


def system_folder(folder: Path, system: str) -> Path:
    if _PLAIN_NAME.fullmatch(system):
        return folder / system
    return folder / "-".join([*re.findall(r"\w+", system[:60]), digest_of(system)[:8]])


class KeptAudio:
    def __init__(self, folder: Path, stimuli: Stimuli) -> None:
        self._folder, self._exported = folder, stimuli.exported_names
        self._names = [_without_suffix(utterance.recording.id) for utterance in stimuli.suite.roles.test]
        self._uses = Counter(_without_suffix(recording.id).lower() for recording in stimuli.suite.corpus)

    def clear(self, system: str, condition: str) -> None:
        """Before an item, so that one which breaks off leaves no mixture of two runs' outputs."""
        for index in self._exported[condition]:
            # If the folder cannot be written, saving says so.
            with suppress(OSError):
                self._path(system, condition, index).unlink()

    def save(self, system: str, condition: str, output: Output) -> None:
        seen = output.observation
        with (
            replacing(self._path(system, condition, seen.truth.index)) as scratch,
            scratch.open("wb") as file,
        ):
            soundfile.write(file, output.as_made(), seen.rate, "FLOAT", format="WAV")

    def _path(self, system: str, condition: str, index: int) -> Path:
        """It takes its name in the export if its own will not do."""
        folder, name = system_folder(self._folder, system), self._names[index]
        if self._uses[name.lower()] == 1 and all(map(_PLAIN_NAME.fullmatch, name.split("/"))):
            return folder / condition / f"{name}.wav"
        return folder / f"{self._exported[condition][index]}.wav"


def _without_suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in AUDIO_SUFFIXES else name
