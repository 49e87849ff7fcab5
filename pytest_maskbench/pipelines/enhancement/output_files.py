"""Which file in a folder of outputs belongs to which mixture."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from pytest_maskbench.data.audio.reading import AUDIO_SUFFIXES, visible_files
from pytest_maskbench.data.delimited.text import composed
from pytest_maskbench.data.mask_files import MASK_SUFFIXES
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.messages import first_few
from pytest_maskbench.suites.conditions.naming import PAIRED
from pytest_maskbench.suites.stimuli import Stimuli

_SUFFIXES = MASK_SUFFIXES | AUDIO_SUFFIXES
_Mixture = tuple[str, Recording]  # its condition and its speech
_Affixes = tuple[str, str]  # what was added before a name and after it


class OutputFiles:
    """A file bears its mixture's name in the export, or the name of the corpus's clean or noisy file.

    A corpus's name stands for the `paired` condition, or for the condition whose folder it lies in.
    """

    def __init__(self, stimuli: Stimuli) -> None:
        self._tested = [utterance.recording for utterance in stimuli.suite.roles.test]
        self._export = stimuli.exported_names
        self._conditions = {_key(condition): condition for condition in self._export}
        self._exported = {
            name: (condition, self._tested[index])
            for condition, names in self._export.items()
            for index, name in names.items()
        }
        owners = defaultdict(set)
        for recording in stimuli.suite.corpus:
            for name in _names(recording):
                owners[name].add(recording)
        self._recordings = {name: found.pop() for name, found in owners.items() if len(found) == 1}

    def find(self, folder: Path, condition: str) -> dict[int, Path]:
        """By test utterance. Outputs for recordings of the corpus that are not tested are passed over."""
        names = [p.relative_to(folder) for p in visible_files(folder) if p.suffix.lower() in _SUFFIXES]
        readings = {name: dict(self._readings(_key(name))) for name in names}
        # All files must have the same addition, so that `a_1_2` never passes for an `a_1` that is missing.
        counts = Counter(affixes for found in readings.values() for affixes in found)
        affixes = max(counts, key=lambda added: (counts[added], -len("".join(added))), default=("", ""))
        as_exported = any(name.stem.lower() in self._exported for name in names)
        strays = [name.as_posix() for name in names if affixes not in readings[name]]
        origin = "export" if as_exported else "corpus, or named unlike the rest"
        self._refuse(strays, f"not from this suite's {origin}")
        files = {readings[name][affixes]: name for name in names}
        repeated = [name.as_posix() for name in names if files[readings[name][affixes]] != name]
        self._refuse(repeated, "there twice, as audio or as masks")

        wanted = {index: (condition, self._tested[index]) for index in self._export[condition]}
        above = "" if condition == PAIRED else f"{condition}/"
        missing = [
            self._export[condition][index] if as_exported else above + self._tested[index].id
            for index, mixture in wanted.items()
            if mixture not in files
        ]
        self._refuse(missing, "missing")
        return {index: folder / files[mixture] for index, mixture in wanted.items()}

    def _readings(self, name: str) -> Iterator[tuple[_Affixes, _Mixture]]:
        """The mixtures that a file could be for, once whole words are taken off the ends of its name."""
        folders, slash, stem = name.rpartition("/")
        cuts = [cut.start() for cut in re.finditer("[-_. ]", stem)]
        for start in (0, *(cut + 1 for cut in cuts)):
            for end in (len(stem), *(cut for cut in cuts if cut > start)):
                core = stem[start:end]
                if mixture := self._exported.get(core) or self._in_corpus(folders + slash + core):
                    yield (stem[:start], stem[end:]), mixture

    def _in_corpus(self, name: str) -> _Mixture | None:
        first, _, rest = name.partition("/")
        if first in self._conditions and rest in self._recordings:
            return self._conditions[first], self._recordings[rest]
        if PAIRED in self._export and name in self._recordings:
            return PAIRED, self._recordings[name]
        return None

    def _refuse(self, names: Sequence[str], problem: str) -> None:
        if names:
            own = "as its noisy file" if list(self._export) == [PAIRED] else "CONDITION/RECORDING"
            counted = f"{len(names)} {'file is' if len(names) == 1 else 'files are'}"
            failure = SystemFailure(
                f"{counted} {problem}. The folder should hold one file for each mixture, named "
                f"{own}, or as in the export's test/."
            )
            # A note is for the terminal. The message goes into the results, which may be published.
            failure.add_note(f"Namely {first_few(names, 10)}.")
            raise failure


def _names(recording: Recording) -> Iterator[str]:
    """Its id, and its files' names with any number of the folders above them."""
    yield _key(recording.id)
    for path in filter(None, (recording.path, recording.noisy_path)):
        parts = _key(path).split("/")
        yield from ("/".join(parts[start:]) for start in range(len(parts)))


def _key(name: str | PurePath) -> str:
    path = PurePath(name)
    return composed((path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path).as_posix()).lower()
