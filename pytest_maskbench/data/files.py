"""Writing files so that a reader never sees half of one, and a failure keeps the old one."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pytest_maskbench.arrays import Array
from pytest_maskbench.errors import DataError


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}.") from error


def _scratch_beside(path: Path, removals: ExitStack) -> Path:
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    removals.callback(discard, scratch)
    return scratch


def discard(path: Path) -> None:
    """Remove a file that would do no harm by staying."""
    with suppress(OSError):
        path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` if the block succeeds."""
    with _writing(path), ExitStack() as removals:
        scratch = _scratch_beside(path, removals)
        yield scratch
        scratch.replace(path)


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Replace all of the files, or none if any cannot be written or renamed."""
    new, old = {}, {}
    with ExitStack() as removals:
        for path, content in contents.items():
            with _writing(path):
                new[path] = _scratch_beside(path, removals)
                new[path].write_bytes(content.encode() if isinstance(content, str) else content)
                if path.exists():
                    old[path] = _scratch_beside(path, removals)
                    shutil.copy2(path, old[path], follow_symlinks=False)
        try:
            for path, scratch in new.items():
                with _writing(path):
                    scratch.replace(path)
        except BaseException:
            try:
                _put_back({path: old.get(path) for path, scratch in new.items() if not scratch.exists()})
            except DataError:
                removals.pop_all()  # the earlier files now exist only as copies
                raise
            raise


def _put_back(earlier: Mapping[Path, Path | None]) -> None:
    stuck = []
    for path, copy in earlier.items():
        try:
            if copy:
                copy.replace(path)
            else:
                path.unlink()
        except OSError as error:
            stuck.append(
                f"{path} is new ({error.strerror})" + (f", and its earlier copy is {copy}" if copy else "")
            )
    if stuck:
        raise DataError(f"Only some files were written, and that cannot be undone: {'; '.join(stuck)}.")


def content_digest(path: Path) -> str:
    """SHA-256 of a file, or of a folder's file names and contents."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".pyc")
        return digest_of(*((file.relative_to(path).as_posix(), content_digest(file)) for file in files))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def integers_digest(integers: Array) -> str:
    """SHA-256 of an array of integers or booleans, whatever its width and byte order."""
    return hashlib.sha256(integers.astype("<i4").tobytes()).hexdigest()


def digest_of(*parts: object) -> str:
    """SHA-256 of built-in strings, numbers and containers, the same on every machine."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem or folder's name; with more where those repeat, as in a/scores and b/scores."""
    whole = [Path(os.path.normpath(path.absolute())) for path in paths]
    own = [path.name if path.is_dir() else path.stem for path in whole]
    above = [f"{path.parent.name}/{name}" for path, name in zip(whole, own, strict=True)]
    for names in (own, [path.name for path in whole], above):
        if len(set(names)) == len(names):
            return names
    raise DataError(
        "Two of these have the same name, and a system is named by its file or folder. Rename one."
    )
