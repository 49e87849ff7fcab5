"""Reading and writing results.json, which a name that ends in .gz compresses."""

import gzip
import io
import json
import zlib
from pathlib import Path

from pydantic import ValidationError

from pytest_maskbench.errors import ResultsError
from pytest_maskbench.results.migration import from_format_1
from pytest_maskbench.results.model import FORMAT, Results

FILE_NAME = "results.json"
MAX_BYTES = 2 * 2**30
_GZIP = b"\x1f\x8b"


def results_file(path: Path) -> Path:
    """A results file may be named by its folder."""
    return path / FILE_NAME if path.is_dir() else path


def read_results(path: Path) -> Results:
    path = results_file(path)
    try:
        content = json.loads(_text_of(path))
    except (ValueError, RecursionError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ResultsError(f"{path} is damaged, or is not a results.json: {error}.") from None
    except OSError as error:
        raise ResultsError(f"Cannot read {path}: {error.strerror}.") from None
    found = content.get("format") if isinstance(content, dict) else None
    if not isinstance(found, int):
        raise ResultsError(f"{path} is not a maskbench results file: it has no format number.")
    if found > FORMAT:
        raise ResultsError(
            f"{path} has format {found}, from a later pytest-maskbench; this one reads format {FORMAT}. "
            "Upgrade pytest-maskbench."
        )
    try:
        return Results.model_validate(from_format_1(content) if found == 1 else content)
    except (KeyError, TypeError, AttributeError) as error:
        raise ResultsError(f"{path} is damaged: a field is missing or of the wrong kind ({error}).") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise ResultsError(
            f"{path} is damaged: {where}{first['msg'].removeprefix('Value error, ')}."
        ) from None


def _text_of(path: Path) -> bytes:
    if path.stat().st_size <= MAX_BYTES:
        text = path.read_bytes()
        # Not by the name, since format 1 is plain under any name.
        if text.startswith(_GZIP):
            text = gzip.GzipFile(fileobj=io.BytesIO(text)).read(MAX_BYTES + 1)
        if len(text) <= MAX_BYTES:
            return text
    raise ResultsError(f"{path} is larger than the 2 GiB that a results file may be.")


def file_content(results: Results, path: Path) -> bytes:
    text = results_json(results).encode()
    return gzip.compress(text, mtime=0) if path.suffix == ".gz" else text


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=1) + "\n"
