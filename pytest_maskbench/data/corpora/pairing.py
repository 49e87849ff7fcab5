"""Which noisy file belongs to which clean one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pytest_maskbench.data.layouts.source import AudioFile, Source
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few

_ROLE = re.compile(r"(?<![^\W_])(clean|noisy|mix|mixed|mixture|target|ref|reference)(?![^\W_])", re.I)


def _same(name: str) -> list[str]:
    return [name]


def _file_id(name: str) -> list[str]:
    return re.findall(r"fileid_\d+$", name)


def _without_role(name: str) -> list[str]:
    return ["/".join("_".join(filter(None, re.split("[-_. ]", p))) for p in _ROLE.sub("", name).split("/"))]


def _beginnings(name: str) -> list[str]:
    return [name[: cut.start()] for cut in re.finditer(r"[-_. ](?!.*/)", name)][::-1]


_Keys = Callable[[str], list[str]]
# What a clean name and its noisy name share. One rule must pair the whole corpus.
_RULES: tuple[tuple[_Keys, _Keys], ...] = (
    (_same, _same),
    (_file_id, _file_id),  # clean_fileid_7, book_snr5_fileid_7
    (_without_role, _without_role),  # 007_clean, 007_noisy
    (_same, _beginnings),  # sp01, sp01_babble_sn5
)


def with_noisy(recordings: list[Recording], clean: Source, noisy: Path) -> list[Recording]:
    """A recording for each noisy file. The recordings may be of any folder layout."""
    if not noisy.is_dir():
        raise DataError(f"{noisy} is not a folder. Name the folder of the noisy files.")
    if not clean.path.is_dir() or noisy.samefile(clean.path):
        raise DataError(f"{noisy} needs another folder, of the clean files with the same names.")
    clean_files, noisy_files = _by_name(clean), _by_name(Source(noisy))
    attempts = (_pair(clean_files, noisy_files, *rule) for rule in _RULES)
    twins, unpaired = min(attempts, key=lambda attempt: len(attempt[1]))
    if unpaired := unpaired or [recording.path for recording in recordings if recording.path not in twins]:
        raise DataError(
            f"{clean.path} and {noisy} are paired by file name, or by an id that the names share, but these "
            f"have no partner: {first_few(unpaired, 20)}. Add the partners, or remove these."
        )
    return [pair for recording in recordings for pair in _pairs(recording, twins[recording.path])]


def _pairs(recording: Recording, twins: list[AudioFile]) -> Iterator[Recording]:
    for twin in twins:
        yield replace(recording, id=recording.id if len(twins) == 1 else twin.id, noisy_path=twin.path)


def _pair(
    clean: dict[str, AudioFile], noisy: dict[str, AudioFile], clean_keys: _Keys, noisy_keys: _Keys
) -> tuple[dict[Path, list[AudioFile]], list[Path]]:
    """Each clean file's noisy files, and the files that are left over."""
    # Of two clean files with one key, one is left over.
    owners = {key: entry.path for name, entry in clean.items() for key in clean_keys(name)}
    twins: dict[Path, list[AudioFile]] = {}
    strays = []
    for name, entry in noisy.items():
        if owner := next((owners[key] for key in noisy_keys(name) if key in owners), None):
            twins.setdefault(owner, []).append(entry)
        else:
            strays.append(entry.path)
    return twins, [entry.path for entry in clean.values() if entry.path not in twins] + strays


def _by_name(folder: Source) -> dict[str, AudioFile]:
    files: dict[str, AudioFile] = {}
    for entry in folder.entries:
        if (other := files.setdefault(entry.id.rpartition(".")[0], entry)) != entry:
            raise DataError(f"{other.path} and {entry.path} would have the same partner. Remove one of them.")
    return files
