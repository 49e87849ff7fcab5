"""The one place where a user's file becomes text."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import quoted

MAX_TEXT_BYTES = 4 * 2**30


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text. A failure while it is open becomes a DataError too."""
    try:
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise DataError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 30} GiB for a text file.")
        with Path(path).open(encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise DataError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'
        ) from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if text := line.strip():
                yield number, text


def composed(name: str) -> str:
    """One spelling for accented letters, which macOS stores decomposed and other systems do not."""
    return unicodedata.normalize("NFC", name)


def single_spaced(text: str) -> str:
    return " ".join(composed(text).split())


def plain_spelling(text: str) -> str:
    """What stays the same when a name is typed in another case or width, or with a full stop."""
    straight = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return single_spaced(straight).casefold().rstrip(".")


def portable(name: str) -> str:
    """A path or an id as every system would spell it."""
    return composed(name).replace("\\", "/")


def read_keyed_lines(path: Path) -> dict[str, tuple[int, str]]:
    """Kaldi's `id rest of the line` files, as {id: (line number, rest)}."""
    entries: dict[str, tuple[int, str]] = {}
    for number, line in numbered_lines(path):
        name, *rest = line.split(maxsplit=1)
        if name in entries:
            raise DataError(
                f"{path}, line {number}: {quoted(name)} is on line {entries[name][0]} too. Keep one of them."
            )
        entries[name] = number, "".join(rest)
    return entries
