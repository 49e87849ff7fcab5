"""Running benchmarks, and reading their results, from Python."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from pytest_maskbench.board.board import Board
from pytest_maskbench.errors import InputError, ResultsError, SystemFailure
from pytest_maskbench.metrics.selection import require_installed, select
from pytest_maskbench.report.frames import disagreements_frame, groups_frame, results_frame, utterances_frame
from pytest_maskbench.report.notebook import notebook_html
from pytest_maskbench.report.output import write_output
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.file import read_results
from pytest_maskbench.results.folder import claim
from pytest_maskbench.results.model import Results
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.run.gathering import Gathering
from pytest_maskbench.run.plan import Entrant, Request, plan, refuse_audio_in_results, with_own_metrics
from pytest_maskbench.run.schedule import execute
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import Suite, load_suite
from pytest_maskbench.systems.chain import with_models_alone
from pytest_maskbench.systems.declaration import Declaration, declared
from pytest_maskbench.systems.system import systems_of
from pytest_maskbench.systems.user_metric import UserMetric

PathLike = str | os.PathLike[str]


class Evaluation:
    """What `evaluate` gives. It prints, and shows in a notebook, as its summary table."""

    def __init__(self, results: Results, parts: Gathering, request: Request) -> None:
        self._board, self._evidence = Board(results), parts.evidence
        self._suite, self._kept_audio = request.stimuli.suite, request.keep_audio
        self.failures: list[str] = parts.details
        """What failed, if anything did, each with its traceback."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """results.csv: system, task, condition, metric, value, ci_low, ci_high, n."""
        return results_frame(self._board)

    @cached_property
    def utterances(self) -> pd.DataFrame:
        """A row for each system, condition and utterance, and a column for each metric that it has."""
        return utterances_frame(self._board.results, self._suite)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """disagreements.csv: the pairs of systems that two metrics order oppositely, both beyond noise."""
        return disagreements_frame(self._board)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """groups.csv: each headline metric by sex, by duration, or by the suite's `groups`."""
        return groups_frame(self._board)

    def write(self, folder: PathLike) -> Path:
        """Write the files that a pytest run leaves. Returns the page."""
        refuse_audio_in_results(self._kept_audio, Path(folder))
        with claim(Path(folder)):
            return write_output(self._board, self._evidence, Path(folder))

    def __repr__(self) -> str:
        screen = Screen()
        show_board(screen, self._board)
        return str(screen)

    def _repr_html_(self) -> str:
        return notebook_html(self._board)


def evaluate(
    systems: Any,
    suite: PathLike = "demo",
    *,
    data: PathLike | None = None,
    metrics: Any = (),
    keep_audio: PathLike | None = None,
    evidence: bool = False,
    jobs: int = 1,
    progress: bool = True,
) -> Evaluation:
    """Run systems on a suite, as `pytest --maskbench` would.

    systems: one or several decorated functions, classes or instances, folders or chains.
    suite: a built-in suite's name, or a YAML file. data: a folder that holds LibriSpeech/.
    metrics: names of optional measures, such as "pesq", and functions decorated with `mb.metric`.
    keep_audio: a folder for every output. evidence: put two of your own recordings on the page.
    jobs: how many processes to use, or -1 for one on each core. progress: show a bar.

    What fails has no value, is listed in `failures`, and gives a warning. If no system gives any result,
    the first failure is raised.
    """
    metrics = _listed(metrics)
    asked = [each for each in metrics if isinstance(each, str)]
    require_installed(asked)
    found = _declared([*_listed(systems), *(each for each in metrics if not isinstance(each, str))])
    own = [UserMetric(*each) for each in found.items() if each[0].kind == "metric"]
    rows = [system for each in found.items() if each[0].kind != "metric" for system in systems_of(*each)]
    if not rows:
        raise InputError("mb.evaluate was given no system.")
    if not isinstance(jobs, int) or jobs == 0:
        raise InputError(f"mb.evaluate: jobs is {jobs!r}, expected 1 or more, or -1 for every core.")

    stimuli = Stimuli(_suite(suite, data))
    selection = select(stimuli.suite.settings.metrics, asked, stimuli.suite.signal.rate)
    kept = Path(keep_audio).absolute() if keep_audio else None
    request = Request(stimuli, with_own_metrics(selection, own, stimuli), evidence, kept)
    entrants = [Entrant(system, f"system {number}") for number, system in enumerate(rows, 1)]
    planned = plan(request, entrants, provenance_of(Path.cwd()))
    parts = execute(request, rows, jobs=jobs, progress=progress)
    results = parts.results(planned)
    if not results.scored_systems():
        raise SystemFailure(parts.details[0])
    if parts.details:
        more = f"\nThe result's `failures` lists {len(parts.details) - 1} more." * (len(parts.details) > 1)
        warnings.warn(parts.details[0] + more, RuntimeWarning, stacklevel=2)
    return Evaluation(results, parts, request)


def load_results(path: PathLike) -> pd.DataFrame:
    """results.csv's table, from a results.json or the folder that holds it. Undefined values are NaN."""
    return results_frame(Board(_read(path)))


def load_utterances(
    path: PathLike, suite: PathLike | None = None, *, data: PathLike | None = None
) -> pd.DataFrame:
    """`Evaluation.utterances`, from a results.json or the folder that holds it.

    Results hold no private names, so your own recordings are only numbered unless `suite` is given.
    """
    results, loaded = _read(path), _suite(suite, data) if suite else None
    if loaded and loaded.fingerprint != results.suite.fingerprint:
        raise ResultsError(
            f"{path} is from the suite {results.suite.name} with fingerprint {results.suite.fingerprint}, "
            f"and {suite} has {loaded.fingerprint}. Give the suite as it was then, or none."
        )
    return utterances_frame(results, loaded)


def _read(path: PathLike) -> Results:
    location = Path(path)
    return read_results(location.with_suffix(".json") if location.suffix.lower() == ".csv" else location)


def _suite(suite: PathLike, data: PathLike | None) -> Suite:
    return load_suite(os.fspath(suite), Path(data).expanduser() if data else None)


def _listed(given: Any) -> Sequence[Any]:
    """A network may itself be iterable, as `torch.nn.Sequential` is."""
    several = isinstance(given, Iterable) and not isinstance(given, str) and not callable(given)
    return list(given) if several else [given]


def _declared(targets: Iterable[object]) -> dict[Declaration, str]:
    found: dict[Declaration, str] = {}
    for target in targets:
        if not (own := declared(target)):
            raise InputError(
                f"mb.evaluate: {getattr(target, '__name__', type(target).__name__)} has no maskbench "
                "decorator. Pass it through mb.enhancer, mb.mask_estimator, mb.speaker_model or mb.metric; "
                "for files, give mb.folder(path)."
            )
        found |= own
    return with_models_alone(found)
