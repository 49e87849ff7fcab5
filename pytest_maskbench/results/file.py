"""Reading and writing results.json."""

import json
from pathlib import Path

from pydantic import ValidationError

from pytest_maskbench.errors import ResultsError
from pytest_maskbench.results.migration import from_format_1
from pytest_maskbench.results.model import FORMAT, Results

FILE_NAME = "results.json"
MAX_BYTES = 2 * 2**30


def results_file(path: Path) -> Path:
    """A results file may be named by its folder."""
    return path / FILE_NAME if path.is_dir() else path


def read_results(path: Path) -> Results:
    path = results_file(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ResultsError(f"{path} is larger than the 2 GiB that a results file may be.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise ResultsError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise ResultsError(f"{path} is damaged, or is not a results.json: {error}.") from None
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


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=1) + "\n"
