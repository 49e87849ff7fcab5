"""Vectors in Kaldi's archives, binary or text, and the scp files that point into them.

Kaldi's libraries run any file name that ends in a bar as a command. So files are opened here, and the library
is given only an open file, from which it decodes one entry.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.data.delimited.text import numbered_lines, portable, read_keyed_lines
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

_BINARY = b"\0B"
_LONGEST_ID = 4096


def read_ark(path: Path) -> Iterator[tuple[str, Array]]:
    with path.open("rb") as file:
        head = file.read(_LONGEST_ID)
        if not head.partition(b" ")[2].startswith(_BINARY):
            if b"\0" in head:
                raise DataError(
                    f"{path} is not a Kaldi archive, binary or in UTF-8 text, and its name does not end in "
                    ".npz. Save it with np.savez(path, ids=np.array(ids, str), embeddings=np.stack(vectors))."
                )
            yield from _text_entries(path)
            return
        start = file.seek(0)
        while head := file.read(_LONGEST_ID).partition(b" ")[0]:
            file.seek(start + len(head) + 1)
            name = head.decode(errors="replace").strip()
            if name:
                yield name, _binary_vector(file, f"{path}: the entry {quoted(name)}")
            start = file.tell()


def read_scp(path: Path) -> Iterator[tuple[str, Array]]:
    """Lines of `id archive:offset`."""
    by_archive = defaultdict(list)
    for name, (line, place) in read_keyed_lines(path).items():
        if place.startswith("|") or place.endswith("|"):
            raise DataError(
                f"{path}, line {line}: {quoted(place)} is a command, and commands are never run. "
                "Write its output to an archive first, as copy-vector does."
            )
        archive, _, digits = place.rpartition(":")
        if not (archive and digits.isdecimal() and len(digits) < 19):
            raise DataError(
                f"{path}, line {line}: expected an id, a space and ARCHIVE:OFFSET, "
                f"but found {quoted(f'{name} {place}'.strip())}."
            )
        by_archive[archive].append((int(digits), line, name))
    for archive, entries in by_archive.items():
        with _located(archive, path, entries[0][1]).open("rb") as file:
            for offset, line, name in sorted(entries):
                yield name, _vector_at(file, offset, f"{path}, line {line}: {archive} at byte {offset}")


def _located(archive: str, scp: Path, line: int) -> Path:
    """Kaldi starts from the current folder. An scp that was moved with its archive starts from its own."""
    written = Path(portable(archive))
    found = {
        place.resolve()
        for place in (written, scp.parent / written)
        if "\0" not in archive and place.is_file()
    }
    if len(found) != 1:
        problem = "is both in the current folder and beside the scp" if found else "does not exist"
        raise DataError(f"{scp}, line {line}: {quoted(archive)} {problem}. Give its whole path there.")
    return found.pop()


def _vector_at(file: BinaryIO, offset: int, where: str) -> Array:
    file.seek(offset)
    is_binary = file.read(len(_BINARY)) == _BINARY
    file.seek(offset)
    if is_binary:
        return _binary_vector(file, where)
    text = file.readline()
    if text.strip() == b"[":
        text += file.readline()
    if not text.lstrip().startswith(b"["):
        raise DataError(f"{where} is not the start of a Kaldi vector. Write the scp and its archive again.")
    return _text_vector(text.decode(errors="replace"), where)


def _binary_vector(file: BinaryIO, where: str) -> Array:
    from kaldi_python_io._io_kernel import read_float_mat_vec

    try:
        return np.asarray(read_float_mat_vec(_Exact(file), direct_access=True))
    except Exception:  # given damaged bytes, the library raises errors of many kinds
        raise DataError(f"{where} is cut short, or is not a Kaldi vector. Write the archive again.") from None


class _Exact:
    """The library would take the end of a file for a shorter vector."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        if len(data := self._file.read(size)) != size:
            raise EOFError
        return data


def _text_entries(path: Path) -> Iterator[tuple[str, Array]]:
    lines = numbered_lines(path)
    for number, line in lines:
        name, *rest = line.split(maxsplit=1)
        text = "".join(rest)
        if text == "[":
            # A matrix of one row has its numbers on the next line.
            text += next(lines, (0, ""))[1]
        yield name, _text_vector(text, f"{path}, line {number}")


def _text_vector(text: str, where: str) -> Array:
    text = text.strip()
    try:
        if not (text.startswith("[") and text.endswith("]")):
            raise ValueError
        return np.array(text[1:-1].split(), np.float64)
    except ValueError:
        raise DataError(
            f"{where}: expected an id and one vector, such as [ 0.5 -1.25 ], but found {quoted(text, 60)}. "
            "Embeddings come as .npz, or as Kaldi's ark or scp."
        ) from None
