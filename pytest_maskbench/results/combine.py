"""Putting results together: the shards of one run, or separate runs on one board."""

from collections.abc import Iterable, Mapping, Sequence

from pytest_maskbench.arrays import Array
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.messages import first_few
from pytest_maskbench.results.model import Record, Results, SystemInfo
from pytest_maskbench.results.sketch import same_outputs
from pytest_maskbench.suites.design import Design
from pytest_maskbench.systems.system import UNPROCESSED

_PREFERENCE = ("ok", "failed", "skipped", "missing", "deselected")


def require_same_suite(named: Mapping[str, Design]) -> None:
    (first_name, first), *others = named.items()
    for name, design in others:
        if design.fingerprint != first.fingerprint:
            raise ResultsError(
                f"Different stimuli: {first_name} used the suite {first.name} with fingerprint "
                f"{first.fingerprint}, and {name} used {design.name} with fingerprint {design.fingerprint}. "
                "Run both on one suite."
            )
        if design.excluded != first.excluded:
            raise ResultsError(f"Different stimuli: {first_name} and {name} exclude different utterances.")


def _suites(named: Mapping[str, Results]) -> dict[str, Design]:
    return {name: results.suite for name, results in named.items()}


def merge_shards(named: Mapping[str, Results]) -> Results:
    """One whole run. Raises if a part is missing, or if two parts conflict."""
    require_same_suite(_suites(named))
    _require_every_shard(named)
    systems: dict[str, tuple[str, SystemInfo]] = {}
    records: dict[tuple[str, str], tuple[str, Record]] = {}
    for name, results in named.items():
        for system in results.systems:
            other_name, other = systems.setdefault(system.name, (name, system))
            if (other.code, other.provenance.commit) != (system.code, system.provenance.commit):
                raise ResultsError(
                    f"{other_name} and {name} conflict: they ran different code or depends= files for "
                    f"{system.name}. Run every shard from one checkout."
                )
            systems[system.name] = other_name, _with_common_editions(other, system, results)
        for record in results.records:
            key = record.system, record.condition
            other_name, earlier = records.setdefault(key, (name, record))
            if _conflict(earlier, record):
                raise ResultsError(
                    f"{other_name} and {name} conflict on {record.system}[{record.condition}]."
                )
            if _preference(record) < _preference(earlier):
                records[key] = name, record
    _require_same_behaviour(records.values())
    runs = list(named.values())
    merged = _joined(runs, [(runs[0], s) for _, s in systems.values()], [r for _, r in records.values()])
    if merged.uncollected:
        raise ResultsError(
            f"{first_few(merged.uncollected)} failed to load in a shard. Fix that, and run it again."
        )
    if missing := [f"{r.system}[{r.condition}]" for r in merged.with_status("missing")]:
        raise ResultsError(
            f"{len(missing)} items never finished: {first_few(missing)}. "
            "Run their shards again, with --maskbench-resume."
        )
    return merged


def _with_common_editions(first: SystemInfo, second: SystemInfo, shard: Results) -> SystemInfo:
    """A shard vouches only for the conditions that it ran."""
    editions = {
        name: [edition for edition in shard.editions(first, name) if edition in shard.editions(second, name)]
        for name in first.editions
    }
    return first.model_copy(update={"editions": editions})


def _require_every_shard(named: Mapping[str, Results]) -> None:
    shards = [results.shard for results in named.values() if results.shard]
    totals = {total for _, total in shards}
    if len(totals) > 1:
        raise ResultsError(f"The shards conflict: they divide the run into {sorted(totals)} parts.")
    if len({results.gates.model_dump_json() for results in named.values()}) > 1:
        raise ResultsError("The shards conflict: they were given different gates. Run them all alike.")
    if len({tuple(metric.edition for metric in r.metrics.values()) for r in named.values()}) > 1:
        raise ResultsError("The shards conflict: they have other metrics, or other versions. Run them alike.")
    for total in totals:
        if absent := [f"{n}/{total}" for n in range(1, total + 1) if (n, total) not in shards]:
            raise ResultsError(f"Shard {', '.join(absent)} is missing. Give the results of all {total}.")


def _require_same_behaviour(records: Iterable[tuple[str, Record]]) -> None:
    first: dict[str, tuple[str, Array]] = {}
    for name, record in records:
        if record.probes is not None:
            other_name, probes = first.setdefault(record.system, (name, record.probes))
            if not same_outputs(probes, record.probes):
                raise ResultsError(
                    f"{other_name} and {name} conflict: {record.system} gave them other outputs for the same "
                    "input. Run every shard with the same weights and settings, and seed what is random."
                )


def _preference(record: Record) -> int:
    return _PREFERENCE.index(record.status)


def _conflict(one: Record, other: Record) -> bool:
    # Every shard measures the unprocessed row, and machines may round differently.
    if one is other or one.system == UNPROCESSED or {one.status, other.status} - {"ok", "failed"}:
        return False
    # Timings vary, and the other totals follow from the same outputs as the rest.
    return one.model_dump_json(exclude={"totals"}) != other.model_dump_json(exclude={"totals"})


def in_order_of_commits(runs: Sequence[Results]) -> list[Results]:
    return sorted(runs, key=lambda r: (r.provenance.committed or r.provenance.started, r.provenance.started))


def latest_of_each(named: Mapping[str, Results]) -> Results:
    """One board, on which each system comes whole from its latest run."""
    require_same_suite(_suites(named))
    for name, results in named.items():
        if results.shard:
            raise ResultsError(
                f"{name} is only shard {'/'.join(map(str, results.shard))}. Use maskbench merge."
            )
    runs = in_order_of_commits(list(named.values()))
    latest = {system.name: (run, system) for run in runs for system in run.systems if run.was_run(system)}
    records = [record for run, system in latest.values() for record in run.records_of(system)]
    if UNPROCESSED in latest:
        # It is the same in every run that measures alike, so take each condition from the latest that has it.
        alike = [run for run in runs[::-1] if _built_in(run) == _built_in(latest[UNPROCESSED][0])]
        rows = sorted((r for run in alike for r in run.records if r.system == UNPROCESSED), key=_preference)
        best = {record.condition: record for record in reversed(rows)}
        records = [best[r.condition] if r.system == UNPROCESSED else r for r in records]
    return _joined(runs, list(latest.values()), records)


def _built_in(run: Results) -> dict[str, str]:
    return {name: metric.edition for name, metric in run.metrics.items() if metric.built_in}


def _joined(
    runs: Sequence[Results], systems: list[tuple[Results, SystemInfo]], records: list[Record]
) -> Results:
    """A metric is declared by its newest edition. Each system remembers which editions it has."""
    metrics = {name: metric for run in runs[::-1] for name, metric in run.metrics.items()}
    for name, metric in (item for run in runs for item in run.metrics.items()):
        tasks = tuple(sorted({*metric.tasks, *metrics[name].tasks}))
        newest = max(metric, metrics[name], key=lambda each: each.version)
        metrics[name] = newest.model_copy(update={"tasks": tasks})

    def with_editions(run: Results, system: SystemInfo) -> SystemInfo:
        editions = {name: run.editions(system, name) for name in run.metrics}
        other = {name: own for name, own in editions.items() if own != [metrics[name].edition]}
        return system.model_copy(update={"editions": other})

    return runs[-1].changed(
        systems=[with_editions(*each) for each in systems],
        records=records,
        metrics=metrics,
        skipped=sorted({file for run in runs for file in run.skipped}),
        uncollected=sorted({file for run in runs for file in run.uncollected}),
        loaded=sorted({file for run in runs for file in run.loaded}),
        shard=None,
    )
