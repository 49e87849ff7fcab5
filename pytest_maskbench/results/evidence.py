"""The masks and audio of a suite's two example utterances, for the page."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from pytest_maskbench.data.files import digest_of
from pytest_maskbench.data.stored import Stored, StoredArray
from pytest_maskbench.results.file import results_file
from pytest_maskbench.results.model import Results
from pytest_maskbench.suites.design import Design

FOLDER = "evidence"
_FILE_NAME = re.compile(r"[0-9a-f]{16}\.npz")


class Example(Stored):
    audio: StoredArray
    """The system's output as 16-bit samples at the suite's rate."""
    derived: StoredArray
    mask: StoredArray | None = None
    """Its own mask, thresholded, if that is on the suite's grid."""
    clean: StoredArray | None = None
    """This and `ideal` come with the unprocessed row only."""
    ideal: StoredArray | None = None


Evidence = Mapping[str, list[Example]]
"""By system."""


def example_condition(design: Design) -> str | None:
    """The first in which the most can be shown."""
    conditions = sorted(design.conditions.get("mask", []), key=lambda condition: len(condition.lacks))
    return conditions[0].name if conditions else None


def example_utterances(design: Design) -> list[int]:
    """The first test utterance, and the first by another speaker, of the other sex if there is one."""
    first, *others = design.mask_utterances.tolist()
    sexes = design.trials.speaker_sex if design.trials else None

    def likeness(index: int) -> tuple[bool, bool]:
        one, other = design.speakers[first], design.speakers[index]
        return one == other, sexes is not None and bool(sexes[one] == sexes[other])

    return [first, *sorted(others, key=likeness)[:1]]


def _paths(results: Results, folder: Path) -> dict[str, Path]:
    """Named after the values that they illustrate, so that another run's files are never shown."""
    condition = example_condition(results.suite)
    leading = next((name for name, metric in results.metrics.items() if metric.leads == "mask"), "")
    paths = {}
    for record in results.with_status("ok"):
        if record.condition == condition and record.values:
            values = record.values[leading if leading in record.values else min(record.values)]
            name = digest_of(results.suite.fingerprint, record.system, values.tobytes())
            paths[record.system] = folder / FOLDER / f"{name[:16]}.npz"
    return paths


def evidence_files(results: Results, evidence: Evidence, folder: Path) -> dict[Path, bytes]:
    files = {}
    for system, path in _paths(results, folder).items():
        if examples := evidence.get(system):
            arrays = {
                f"{k}_{n}": v for n, example in enumerate(examples) for k, v in example if v is not None
            }
            buffer = io.BytesIO()
            np.savez_compressed(buffer, **arrays)
            files[path] = buffer.getvalue()
    return files


def read_evidence(results: Results, folder: Path) -> dict[str, list[Example]]:
    """What lies beside a results file. Evidence is optional, so a missing or damaged file is left out."""
    evidence = {}
    for system, path in _paths(results, folder).items():
        examples: dict[str, dict[str, StoredArray]] = {}
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                for key in arrays:
                    field, _, number = key.rpartition("_")
                    examples.setdefault(number, {})[field] = arrays[key]
            evidence[system] = [Example(**fields) for fields in examples.values()]
        except (OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile):
            continue
    return evidence


def evidence_beside(paths: Sequence[Path], results: Results) -> Evidence:
    """`paths` are results files, or their folders."""
    return {k: v for path in paths for k, v in read_evidence(results, results_file(path).parent).items()}


def stored_evidence(folder: Path) -> set[Path]:
    return {path for path in (folder / FOLDER).glob("*") if _FILE_NAME.fullmatch(path.name)}
