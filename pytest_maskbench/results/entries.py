"""A published board: a folder with one results file for each system, checked before it is trusted."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_maskbench.data.files import digest_of
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.metrics.selection import listed_metrics
from pytest_maskbench.results.file import read_results
from pytest_maskbench.results.model import GateSettings, Results, SystemInfo
from pytest_maskbench.systems.system import UNPROCESSED


def read_entries(folder: Path) -> dict[str, Results]:
    paths = [*folder.glob("[!.]*.json"), *folder.glob("[!.]*.json.gz")]
    return {path.name: read_results(path) for path in sorted(paths)}


def as_entries(
    results: Results, existing: Mapping[str, Results], repository: str | None = None
) -> dict[str, Results]:
    """One file name and entry for each system that was run. A system's earlier entry is replaced."""
    files = {system.name: name for name, entry in existing.items() for system in entry.systems}
    entries: dict[str, Results] = {}
    for system in results.systems:
        left_out = {record.status for record in results.records_of(system)} <= {"deselected", "skipped"}
        if left_out or (
            system.name == UNPROCESSED and _should_stay(existing.get(files.get(UNPROCESSED, "")), results)
        ):
            continue
        name = re.sub(r"[^a-z0-9.]+", "-", system.name.lower()).strip("-.")[:80] or "system"
        if f"{name}.json.gz" in existing.keys() | entries.keys():
            name += f"-{digest_of(system.name)[:6]}"
        entries[files.get(system.name, f"{name}.json.gz")] = _alone(
            results, system.model_copy(update={"repository": repository})
        )
    return entries


def _should_stay(entry: Results | None, results: Results) -> bool:
    """Whether the unprocessed row's entry is up to date, and these results would not just add to it."""
    if entry is None:
        return False
    offered = {name: metric for name, metric in results.metrics.items() if metric.built_in}
    outdated = any(offered.get(name, metric) != metric for name, metric in entry.metrics.items())
    return not (outdated or offered.keys() > entry.metrics.keys())


def _alone(results: Results, system: SystemInfo) -> Results:
    """Without users' own metrics, which a board could not compare."""
    metrics = {name: metric for name, metric in results.metrics.items() if metric.built_in}
    records = [
        record.model_copy(update={"values": {k: v for k, v in record.values.items() if k in metrics}})
        for record in results.records_of(system)
    ]
    return results.changed(
        systems=[system], records=records, metrics=metrics, gates=GateSettings(), loaded=[], skipped=[]
    )


def _has_standard_metrics(entry: Results) -> bool:
    standard = {name for name, metric in listed_metrics(None).items() if metric.ranked}
    return standard <= entry.metrics.keys() and all(metric.built_in for metric in entry.metrics.values())


def check_entries(entries: Mapping[str, Results], fingerprint: str) -> None:
    if not entries:
        raise ResultsError("The board has no entries. Add some with --add RESULTS.")
    if problems := list(_problems(entries, fingerprint)):
        raise ResultsError("\n".join(problems))


def _problems(entries: Mapping[str, Results], fingerprint: str) -> Iterator[str]:
    owners: dict[str, str] = {}
    for name, entry in entries.items():
        if entry.suite.fingerprint != fingerprint:
            yield f"{name} has the fingerprint {entry.suite.fingerprint}, and the board has {fingerprint}."
            continue
        if len(entry.systems) != 1 or entry.shard or not _has_standard_metrics(entry):
            yield f"{name} is not one system with the standard metrics. Make it with --add RESULTS."
        for system in entry.systems:
            if owners.setdefault(system.name, name) != name:
                yield f"{name} and {owners[system.name]} both hold a system called {system.name}."
        for record in entry.with_status("failed", "skipped", "deselected", "missing")[:1]:
            yield f"{name} is incomplete: {record.system}[{record.condition}] is {record.status}."
