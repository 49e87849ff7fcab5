"""The plan of a run: what it will measure, and its results with every record still to come."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_maskbench.errors import InputError, SuiteError
from pytest_maskbench.metrics.selection import Selection
from pytest_maskbench.pipelines.enhancement.kept_audio import system_folder
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.results.packages import packages_imported_by
from pytest_maskbench.results.provenance import anonymous
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.system import UNPROCESSED, System
from pytest_maskbench.systems.user_metric import UserMetric


@dataclass(frozen=True)
class Request:
    """What every item of a run has in common."""

    stimuli: Stimuli
    selection: Selection
    evidence: bool = False
    """Keep two recordings for the page, though they are the user's own."""
    keep_audio: Path | None = None

    @property
    def wants_evidence(self) -> bool:
        return self.evidence or bool(self.stimuli.suite.built_in)


@dataclass(frozen=True)
class Entrant:
    """A system, and where it came from."""

    system: System
    origin: str
    """As messages should name it."""
    command: str = ""
    file: str | None = None
    code: str = ""


def with_own_metrics(selection: Selection, own: Sequence[UserMetric], stimuli: Stimuli) -> Selection:
    has_samples = own and stimuli.suite.conditions["mask"] and len(stimuli.design.mask_utterances)
    samples = [Output.unprocessed(s.truth).observation for _, s in stimuli.probes()] if has_samples else []
    return selection.plus([metric.measure(samples) for metric in own])


def plan(
    request: Request,
    entrants: Sequence[Entrant],
    provenance: Provenance,
    selected: Collection[tuple[str, str]] | None = None,
) -> Results:
    """An item is "missing" until its record arrives, unless it is not among those `selected`."""
    _check(request, entrants)
    design = request.stimuli.design
    systems = [_info(entrant, entrants, provenance) for entrant in entrants]
    if any(system.task == "mask" for system in systems):
        about = {"name": UNPROCESSED, "kind": "unprocessed", "description": "The mixture as it is."}
        systems.append(SystemInfo.model_validate(about | {"task": "mask", "provenance": provenance}))
    items = [(system.name, name) for system in systems for name in design.condition_names(system.task)]
    return Results(
        provenance=provenance,
        suite=design,
        systems=systems,
        records=[
            Record(
                system=s,
                condition=c,
                status="missing" if selected is None or (s, c) in selected else "deselected",
            )
            for s, c in items
        ],
        metrics={
            name: metric
            if metric.built_in
            else metric.model_copy(update={"meaning": anonymous(metric.meaning)})
            for name, metric in request.selection.metrics.items()
        },
    )


def refuse_audio_in_results(keep_audio: Path | None, output: Path) -> None:
    if keep_audio and keep_audio.resolve().is_relative_to(output.resolve()):
        raise InputError(
            f"{keep_audio} is inside the results folder, which may be published. Keep the audio elsewhere."
        )


def _check(request: Request, entrants: Sequence[Entrant]) -> None:
    taken = {UNPROCESSED: "the row of unprocessed mixtures"}
    for entrant in entrants:
        name = entrant.system.name
        if name in taken:
            raise InputError(
                f"Two systems are called {name}: {taken[name]} and {entrant.origin}. Give one another name=."
            )
        taken[name] = entrant.origin
    suite = request.stimuli.suite
    if entrants and not any(suite.conditions[entrant.system.task] for entrant in entrants):
        raise SuiteError(f"The suite {suite.name} has no condition for any of these systems.")
    if request.keep_audio:
        _spare_inputs(
            [system_folder(request.keep_audio, name).resolve() for name in taken], request, entrants
        )


def _spare_inputs(written: Sequence[Path], request: Request, entrants: Sequence[Entrant]) -> None:
    corpus = request.stimuli.suite.corpus
    read = {path.parent for recording in corpus for path in (recording.path, recording.noisy_path) if path}
    read |= {
        path
        for entrant in entrants
        if entrant.system.declaration.kind == "folder"
        for path in entrant.system.files
    }
    for source in map(Path.resolve, read):
        if any(source.is_relative_to(folder) or folder.is_relative_to(source) for folder in written):
            raise InputError(
                f"Keeping audio in {request.keep_audio} would write into {source}, which this run reads. "
                "Choose another folder."
            )


def _row_of(part: System, entrants: Sequence[Entrant]) -> str | None:
    """Half a chain may go by another name in this run, or be absent while another system has its name."""
    rows = {entrant.system.name: entrant.system for entrant in entrants}
    own = (name for name, row in rows.items() if row.is_same_row(part))
    return next(own, None if part.name in rows else part.name)


def _info(entrant: Entrant, entrants: Sequence[Entrant], provenance: Provenance) -> SystemInfo:
    system = entrant.system
    front_end, speaker_model = [_row_of(part, entrants) for part in system.parts] or (None, None)
    kind, options = system.declaration.kind, system.options
    assert kind != "metric"
    return SystemInfo(
        name=system.name,
        task=system.task,
        kind=kind,
        provenance=provenance,
        description=anonymous(system.description),
        oracle=options.oracle,
        rate=options.rate,
        llr=options.llr or options.calibrate,
        code=entrant.code,
        file=entrant.file,
        command=entrant.command,
        packages=packages_imported_by(
            filter(None, (each.declaration.file for each in system.parts or [system]))
        ),
        front_end=front_end,
        speaker_model=speaker_model,
    )
