"""The plan of a run: its results, with every record still to come."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from pytest_maskbench.metrics.registry import listed_metrics
from pytest_maskbench.plugin.discovery import Discovery
from pytest_maskbench.plugin.run import Run
from pytest_maskbench.results.model import Record, Results, SystemInfo
from pytest_maskbench.results.provenance import anonymous
from pytest_maskbench.run.resume import Sources
from pytest_maskbench.systems.system import UNPROCESSED, System
from pytest_maskbench.systems.user_metric import UserMetric


def plan_of(
    run: Run,
    discovery: Discovery,
    selected: Collection[tuple[str, str]],
    metrics: Sequence[UserMetric],
    sources: Sources,
) -> Results:
    """A selected item is "missing" until its record arrives."""
    design = run.stimuli.design
    infos = [_info(run, system, where, sources.code(system)) for system, where in discovery.systems.items()]
    if any(info.task == "mask" for info in infos):
        description = "The mixture as it is."
        infos.append(
            SystemInfo(
                name=UNPROCESSED,
                task="mask",
                kind="unprocessed",
                description=description,
                provenance=run.provenance,
            )
        )
    declared = [m.declared.model_copy(update={"meaning": anonymous(m.declared.meaning)}) for m in metrics]
    return Results(
        provenance=run.provenance,
        suite=design,
        systems=infos,
        records=[
            Record(
                system=i.name,
                condition=name,
                status="missing" if (i.name, name) in selected else "deselected",
            )
            for i in infos
            for name in design.condition_names(i.task)
        ],
        metrics=listed_metrics(run.stimuli.suite.settings.metrics)
        | {metric.name: metric for metric in sorted(declared, key=lambda metric: metric.name)},
        gates=run.gates.settings,
        shard=run.shard,
        loaded=sorted(set(discovery.files)),
        skipped=sorted(set(discovery.skipped)),
    )


def _info(run: Run, system: System, where: str, code: str) -> SystemInfo:
    kind, options = system.declaration.kind, system.options
    assert kind != "metric"
    suite = run.stimuli.suite.built_in or run.from_root(Path(run.suite_argument))
    return SystemInfo(
        name=system.name,
        task=system.task,
        kind=kind,
        provenance=run.provenance,
        description=anonymous(system.description),
        oracle=options.oracle,
        rate=options.rate,
        llr=options.llr or options.calibrate,
        code=code,
        file=where.partition("::")[0] if "::" in where else None,
        command=shlex.join(["pytest", "--maskbench", f"--maskbench-suite={suite}", where]),
    )
