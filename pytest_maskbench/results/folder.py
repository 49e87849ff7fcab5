"""A results folder has one writer at a time, spares others' files, and shows if its last run finished."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_maskbench.errors import DataError, ResultsError
from pytest_maskbench.results.file import FILE_NAME, results_file
from pytest_maskbench.results.journal import FOLDER

# How every release begins each file. The content decides, since a folder may be copied or reused.
_OPENINGS = {
    "index.html": r"\s*<!doctype html>.*leaderboard · maskbench</title>",
    FILE_NAME: r'\s*\{\s*"format":\s*\d+,.*"provenance":',
    "results.csv": r"system,task,condition,metric,value,ci_low,ci_high,n\b",
    "groups.csv": r"system,task,condition,attribute,group,metric,",
    "disagreements.csv": r"task,condition,metric_a,metric_b,preferred_by_a,",
}


def is_ours(path: Path, opening: str) -> bool:
    """Whether it is a readable file whose start matches the pattern."""
    try:
        with path.open("rb") as file:
            return bool(re.match(opening.encode(), file.read(2**16), re.DOTALL))
    except OSError:
        return False


def refuse_to_overwrite(openings: Mapping[Path, str]) -> None:
    for path, opening in openings.items():
        if os.path.lexists(path) and not is_ours(path, rf"\Z|{opening}"):  # an empty file has nothing to lose
            raise DataError(
                f"{path} was not written by maskbench, and would be overwritten. "
                "Move it, or choose another output folder."
            )


@contextmanager
def claim(output: Path) -> Iterator[None]:
    """Fails now, and not after the work, if the folder is in use, is another's or cannot be written."""
    refuse_to_overwrite({output / name: opening for name, opening in _OPENINGS.items()})
    lock = FileLock(output / FOLDER / "lock")
    try:
        (output / FOLDER).mkdir(parents=True, exist_ok=True)
        for folder in (output, output / FOLDER):
            tempfile.TemporaryFile(dir=folder).close()
        lock.acquire(timeout=0)
    except Timeout:
        raise DataError(f"Another run is writing to {output}. Give each run its own folder.") from None
    except OSError as error:
        raise DataError(f"Cannot write results to {output}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _marker(output: Path) -> Path:
    return output / FOLDER / "unfinished"


def mark(output: Path, *, unfinished: bool) -> None:
    """From a run's start until it has written its results, those in the folder are an earlier run's."""
    if unfinished:
        _marker(output).touch()
    else:
        _marker(output).unlink(missing_ok=True)


def refuse_superseded(results: Path) -> None:
    folder = results_file(results).parent
    if results_file(results).name == FILE_NAME and _marker(folder).exists():
        raise ResultsError(
            f"The last run in {folder} did not finish, so the results there are older. Run it again."
        )
