"""The masks and audio of a suite's example utterances, for the page."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from pytest_maskbench.data.files import digest_of, discard
from pytest_maskbench.data.stored import Stored, StoredArray
from pytest_maskbench.results.clips import clip_of
from pytest_maskbench.results.file import results_file
from pytest_maskbench.results.model import Results
from pytest_maskbench.suites.design import Design

FOLDER = "evidence"
_FILE_NAME = re.compile(r"[0-9a-f]{16}\.npz")


class Example(Stored):
    audio: StoredArray
    """The system's output, as a clip."""
    derived: StoredArray
    mask: StoredArray | None = None
    """Its own mask, thresholded, if that is on the suite's grid."""
    clean: StoredArray | None = None
    """This clip and `ideal` come with the unprocessed row only."""
    ideal: StoredArray | None = None


Item = tuple[str, str]
"""A system and a condition."""
Evidence = Mapping[Item, list[Example]]


def opening_condition(design: Design) -> str | None:
    """The first in which the most can be shown."""
    conditions = sorted(design.conditions.get("mask", []), key=lambda condition: len(condition.lacks))
    return conditions[0].name if conditions else None


def example_utterances(design: Design, condition: str) -> list[int]:
    """The first test utterance, and the first by another speaker, of the other sex if there is one.

    Only the opening condition has both. The others have the shorter.
    """
    first, *others = design.mask_utterances.tolist()
    sexes = design.trials.speaker_sex if design.trials else None

    def likeness(index: int) -> tuple[bool, bool]:
        one, other = design.speakers[first], design.speakers[index]
        return one == other, sexes is not None and bool(sexes[one] == sexes[other])

    both = [first, *sorted(others, key=likeness)[:1]]
    return both if condition == opening_condition(design) else [min(both, key=design.seconds.__getitem__)]


def _paths(results: Results, folder: Path) -> dict[Item, Path]:
    """Named after the values that they illustrate, so that another run's files are never shown."""
    opening = opening_condition(results.suite)
    leading = next((name for name, metric in results.metrics.items() if metric.leads == "mask"), "")
    paths = {}
    for record in results.with_status("ok"):
        if record.values:
            values = record.values[leading if leading in record.values else min(record.values)]
            # Format 1 has only the opening condition, and does not name it.
            condition = {record.condition} - {opening}
            name = digest_of(results.suite.fingerprint, record.system, values.tobytes(), *condition)
            paths[record.system, record.condition] = folder / FOLDER / f"{name[:16]}.npz"
    return paths


def evidence_files(results: Results, evidence: Evidence, folder: Path) -> dict[Path, bytes]:
    files = {}
    for item, path in _paths(results, folder).items():
        if examples := evidence.get(item):
            arrays = {
                f"{k}_{n}": v for n, example in enumerate(examples) for k, v in example if v is not None
            }
            buffer = io.BytesIO()
            np.savez_compressed(buffer, **arrays)
            files[path] = buffer.getvalue()
    return files


def read_evidence(results: Results, folder: Path) -> dict[Item, list[Example]]:
    """What lies beside a results file. Evidence is optional, so a missing or damaged file is left out."""
    evidence = {}
    for item, path in _paths(results, folder).items():
        try:
            evidence[item] = _read(path, results.suite)
        except (OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile):
            continue
    return evidence


def _read(path: Path, design: Design) -> list[Example]:
    examples: dict[str, dict[str, StoredArray]] = {}
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        for key, array in arrays.items():
            field, _, number = key.rpartition("_")
            if array.dtype == np.int16 and design.signal:  # format 1 keeps audio as samples
                array = clip_of(array, design.signal.rate)
            examples.setdefault(number, {})[field] = array
    return [Example(**fields) for fields in examples.values()]


def evidence_beside(paths: Sequence[Path], results: Results) -> dict[Item, list[Example]]:
    """`paths` are results files, or their folders."""
    folders = dict.fromkeys(results_file(path).parent for path in paths)
    return {k: v for folder in folders for k, v in read_evidence(results, folder).items()}


def discard_evidence(folder: Path, but: Collection[Path]) -> None:
    for path in (folder / FOLDER).glob("*"):
        if _FILE_NAME.fullmatch(path.name) and path not in but:
            discard(path)
