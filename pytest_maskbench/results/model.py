"""Everything that a run leaves: enough to redo every interval, flag and gate without the audio."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from pytest_maskbench.data.stored import Stored, StoredArray
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.metrics.listeners.studies import Processing
from pytest_maskbench.suites.design import Design
from pytest_maskbench.systems.system import UNPROCESSED

FORMAT = 2
# "deselected" was left out on purpose, as by -k. "missing" was due, and never arrived.
Status = Literal["ok", "failed", "skipped", "deselected", "missing"]
# With no place for a login or a token.
WEB_ADDRESS = r"^https://[^\s@?]+$"


class Provenance(Stored):
    versions: dict[str, str]
    started: str
    """ISO 8601, in UTC, as is `committed`."""
    commit: str | None = None
    committed: str | None = None
    dirty: bool = False
    project: str | None = None
    """The name and version of the package under test."""
    folder: str | None = None
    """The project's root, from that of its repository."""


class SystemInfo(Stored):
    name: str
    task: Task
    kind: Literal["mask_estimator", "enhancer", "folder", "speaker_model", "scores", "unprocessed"]
    provenance: Provenance
    description: str = ""
    oracle: bool = False
    rate: int | None = None
    """The rate that it works at, where it states one."""
    llr: bool = False
    """Its scores are log-likelihood ratios."""
    code: str = ""
    """A hash of the project's loaded modules and of its `depends=` files."""
    file: str | None = None
    """Where it was found, from the project's root."""
    command: str = ""
    """What to run, at that commit, to make its row again."""
    packages: dict[str, str] = {}
    """The version of each installed package that its file imports."""
    repository: str | None = Field(default=None, pattern=WEB_ADDRESS)
    """As whoever added it to a board gave it. A remote's address may be private, so git is not asked."""
    front_end: str | None = None
    """For a chain: its front end's row in the mask table, and below, the row of its model alone."""
    speaker_model: str | None = None
    editions: dict[str, list[str]] = {}
    """The editions of a metric that give this system's values, where that is not just the results' own."""


class Record(Stored):
    """One system on one condition."""

    system: str
    condition: str
    status: Status = "ok"
    reason: str = ""
    values: dict[str, StoredArray] = {}
    """A metric's value on each of the design's `mask_utterances`; NaN where it is undefined."""
    counts: dict[str, StoredArray] = {}
    """Counts that add over utterances, with one row for each of the design's `mask_units`."""
    totals: dict[str, float] = {}
    """Metrics that exist only for the condition as a whole."""
    scores: StoredArray | None = None
    """A score for each of the design's trials for this task."""
    failures: dict[str, str] = {}
    """The measures that failed on these outputs, each with the reason. Their metrics have no value."""
    repeatable: bool = True
    probes: StoredArray | None = None
    """A sketch of the system's outputs on a few fixed utterances, which changes when its behaviour does."""
    delay_seconds: float = 0.0
    output_rate: int | None = None
    processing: Processing | None = None
    """What the outputs were, where that is known."""
    note: str = ""


class GateSettings(Stored):
    """As the run was given them, so that `maskbench merge` and `compare` judge as it would."""

    thresholds: list[str] = []
    tolerances: list[str] = []
    on_disagreement: bool = False
    baseline: str | None = None
    """From the project's root."""
    baseline_is_outside: bool = False
    """Then `baseline` is only its name, since results hold no local path."""


class Results(Stored):
    format: Literal[2] = 2
    provenance: Provenance
    suite: Design
    systems: list[SystemInfo]
    records: list[Record]
    """One for every system and every condition of its task."""
    metrics: dict[str, Metric]
    """Those that the run was to measure, in the order of the tables."""
    gates: GateSettings = GateSettings()
    shard: tuple[int, int] | None = None
    uncollected: list[str] = []
    """Files that failed to load, whose systems are therefore absent."""
    loaded: list[str] = []
    """The files in which systems were looked for."""
    skipped: list[str] = []
    """Bench files that skipped themselves, whose systems are therefore unknown."""

    def metrics_of(self, task: Task) -> list[str]:
        """The names of the metrics that a system in this task can have."""
        return [name for name, metric in self.metrics.items() if task in metric.tasks]

    def editions(self, system: SystemInfo, metric: str) -> list[str]:
        return system.editions.get(metric, [self.metrics[metric].edition])

    @cached_property
    def _records(self) -> dict[tuple[str, str], Record]:
        return {(record.system, record.condition): record for record in self.records}

    def record(self, system: str, condition: str) -> Record:
        return self._records[system, condition]

    def records_of(self, system: SystemInfo) -> list[Record]:
        return [self.record(system.name, name) for name in self.suite.condition_names(system.task)]

    def was_run(self, system: SystemInfo) -> bool:
        return any(record.status != "deselected" for record in self.records_of(system))

    def with_status(self, *statuses: Status) -> list[Record]:
        return [record for record in self.records if record.status in statuses]

    def scored_systems(self) -> list[SystemInfo]:
        """Those that completed something. The unprocessed row is passed over."""
        done = {record.system for record in self.with_status("ok")} - {UNPROCESSED}
        return [system for system in self.systems if system.name in done]

    def changed(self, **fields: object) -> "Results":
        return Results.model_validate({name: getattr(self, name) for name in Results.model_fields} | fields)

    @model_validator(mode="after")
    def _records_fit_the_suite(self) -> Self:
        tasks = {system.name: system.task for system in self.systems}
        due = [(s.name, name) for s in self.systems for name in self.suite.condition_names(s.task)]
        if len(tasks) < len(self.systems) or sorted(due) != sorted(
            (r.system, r.condition) for r in self.records
        ):
            raise ValueError("there is not exactly one record for each system and condition")
        if any(name != metric.name for name, metric in self.metrics.items()):
            raise ValueError("a metric is listed under another's name")
        if not all(
            each.fits(len(self.suite.speakers), self.suite.trials) for each in self.suite.groups or ()
        ):
            raise ValueError("the groups do not fit the recordings")
        for record in self.with_status("ok"):
            if problem := self._problem_with(record, tasks[record.system]):
                raise ValueError(f"{record.system} on {record.condition} has {problem}")
        return self

    def _problem_with(self, record: Record, task: Task) -> str | None:
        trials, scores = self.suite.trials_of(task), record.scores
        if scores is None and task == "speaker":
            return "no scores"
        if scores is not None and (scores.shape != (len(trials or ()),) or not np.isfinite(scores).all()):
            return "scores that do not fit the trials"
        if any(values.shape != self.suite.mask_utterances.shape for values in record.values.values()):
            return "values that do not fit the utterances"
        units = self.suite.mask_units.max(initial=-1) + 1
        if any(counts.ndim < 2 or len(counts) != units for counts in record.counts.values()):
            return "counts that do not fit the speakers"
        return None
