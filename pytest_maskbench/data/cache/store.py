"""The cache: downloads, and stores of arrays that are made once and shared between processes."""

import json
import os
import shutil
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from pytest_maskbench.arrays import Array
from pytest_maskbench.data.files import content_digest, digest_of, replacing
from pytest_maskbench.errors import DataError

DEFAULT_BOUND_GB = 10.0

_UTF8_NAME = 0x800  # a flag that zipfile sets only on disk
_SHELF_NAME = "[0-9a-f]" * 32
# All that decode, resample or compute what is shelved.
_LIBRARIES = ("numba", "numpy", "pystoi", "scipy", "soundfile", "soxr")


def cache_folder() -> Path:
    return Path(os.environ.get("MASKBENCH_CACHE") or user_cache_path("maskbench"))


@contextmanager
def changing_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot write to the cache in {cache_folder()}: {error.strerror or error}. "
            "Set MASKBENCH_CACHE to a writable folder."
        ) from None


def downloads_folder() -> Path:
    return cache_folder() / "downloads"


def audio_memo() -> Path:
    return cache_folder() / "audio.sqlite"


def bound_bytes() -> int:
    text = os.environ.get("MASKBENCH_CACHE_GB") or DEFAULT_BOUND_GB
    try:
        return int(float(text) * 1e9)
    except (ValueError, OverflowError):
        raise DataError(f"MASKBENCH_CACHE_GB is {text!r}, expected a number of gigabytes.") from None


@cache
def source_digest(*layers: str) -> str:
    """Changes with these layers and the libraries, so that no store outlives the code that filled it."""
    package = Path(__file__).parents[2]
    files = {*package.glob("*.py"), *(file for layer in layers for file in (package / layer).rglob("*.py"))}
    return digest_of(_library_versions(), *map(content_digest, sorted(files)))


@cache
def _library_versions() -> list[str]:
    import soundfile

    return [*map(version, _LIBRARIES), soundfile.__libsndfile_version__]


class ArrayStore:
    """A numbered series of named arrays in one cached file, read one entry at a time.

    The first process to ask for `key` runs `make`; the others wait for it. `make` runs again if the file
    proves damaged. Reading a sound store needs no right to write.
    """

    def __init__(self, key: tuple[object, ...], make: Callable[[], Iterable[Mapping[str, Any]]]) -> None:
        self._path = cache_folder() / "shelves" / f"{digest_of(*key)[:32]}.zip"
        self._make = make
        self._use(_open(self._path) or self._made())
        with suppress(OSError):
            os.utime(self._path, ns=(time.time_ns(),) * 2)

    def __len__(self) -> int:
        return len(self._members)

    def read(self, index: int, prefix: str = "") -> dict[str, Array]:
        """The entry's arrays whose names start with `prefix`, without it. They are read-only."""
        try:
            return self._read(index, prefix)
        except (zipfile.BadZipFile, EOFError, OSError, ValueError):
            self._archive.close()
            self._use(self._made())
            return self._read(index, prefix)

    def _read(self, index: int, prefix: str) -> dict[str, Array]:
        start, arrays = f"{index}/{prefix}", {}
        for member in self._members[index]:
            if member.filename.startswith(start):
                dtype, shape = json.loads(member.comment)
                array = np.frombuffer(self._archive.read(member), dtype).reshape(shape)
                arrays[member.filename.removeprefix(start)] = array
        return arrays

    def _use(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members: dict[int, list[zipfile.ZipInfo]] = {}
        for member in archive.infolist():
            self._members.setdefault(int(member.filename.partition("/")[0]), []).append(member)

    def _made(self) -> zipfile.ZipFile:
        with changing_cache():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with _lock(self._path):
                # Another process may have made it while this one waited.
                if archive := _open(self._path, check_arrays=True):
                    return archive
                _fill(self._path, self._make())
                trim(bound_bytes(), keep=self._path)
                return zipfile.ZipFile(self._path)


def _open(path: Path, *, check_arrays: bool = False) -> zipfile.ZipFile | None:
    """None if it is missing or damaged."""
    with suppress(Exception), ExitStack() as unless_sound:  # zipfile raises errors of many kinds
        archive = unless_sound.enter_context(zipfile.ZipFile(path))
        if archive.comment == _directory_digest(archive) and not (check_arrays and archive.testzip()):
            unless_sound.pop_all()
            return archive
    return None


def _directory_digest(archive: zipfile.ZipFile) -> bytes:
    """A zip file has checksums for its members, but none for the directory that names and types them."""
    listed = (
        (
            m.filename,
            m.comment,
            m.CRC,
            m.flag_bits & ~_UTF8_NAME,
            m.compress_type,
            m.compress_size,
            m.header_offset,
        )
        for m in archive.infolist()
    )
    return digest_of(*listed).encode()


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"))


def _fill(path: Path, entries: Iterable[Mapping[str, Any]]) -> None:
    # A folder of its own lets the next run sweep up after a killed one.
    unfinished = path.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    with replacing(unfinished / path.name) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for index, entry in enumerate(entries):
            for name, value in entry.items():
                array = np.asarray(value)
                member = zipfile.ZipInfo(f"{index}/{name}")
                member.comment = json.dumps([array.dtype.str, array.shape]).encode()
                archive.writestr(member, array.tobytes())
        archive.comment = _directory_digest(archive)
    (unfinished / path.name).replace(path)
    unfinished.rmdir()


def store_sizes() -> dict[Path, int]:
    """Bytes of each store, least recently used first."""
    found = {}
    for path in (cache_folder() / "shelves").glob(f"{_SHELF_NAME}.zip"):
        with suppress(FileNotFoundError):
            found[path] = path.stat()
    return {path: found[path].st_size for path in sorted(found, key=lambda path: found[path].st_mtime_ns)}


def trim(limit: int, keep: Path | None = None) -> None:
    """Remove the least recently used stores until the rest fit in `limit` bytes."""
    for unfinished in (cache_folder() / "shelves").glob(f"{_SHELF_NAME}.unfinished"):
        with suppress(Timeout, OSError), _lock(unfinished).acquire(timeout=0):
            shutil.rmtree(unfinished, ignore_errors=True)
    sizes = store_sizes()
    total = sum(sizes.values())
    for path, size in sizes.items():
        if total <= limit or path == keep:
            continue
        # Windows refuses to remove a store that is being read; elsewhere its readers keep it.
        with suppress(Timeout, OSError), _lock(path).acquire(timeout=0):
            path.unlink()
            total -= size
