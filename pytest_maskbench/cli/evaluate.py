"""maskbench evaluate"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.cli.arguments import add_output, count
from pytest_maskbench.cli.gating import add_gates, ending_of, exit_status
from pytest_maskbench.data.files import distinct_names
from pytest_maskbench.errors import DataError, GateError
from pytest_maskbench.metrics.selection import require_installed, select
from pytest_maskbench.metrics.waveform.whisper_model import without_folder
from pytest_maskbench.results.folder import claim, mark
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.run.plan import Entrant, Request, plan
from pytest_maskbench.run.schedule import execute
from pytest_maskbench.suites.schema import checked_settings
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import Suite, make_suite
from pytest_maskbench.systems.declaration import Declaration, Options
from pytest_maskbench.systems.system import System


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("outputs", nargs="+", type=Path, metavar="OUTPUTS", help="a folder for each system")
    command.add_argument("--clean", required=True, type=Path, metavar="DIR", help="the clean speech")
    command.add_argument(
        "--noisy", required=True, type=Path, metavar="DIR", help="what the systems were given"
    )
    command.add_argument("--text", metavar="PATH", help="a folder or a table of transcripts, for words")
    command.add_argument(
        "--metric", action="append", default=[], metavar="NAME", help="an optional measure; repeatable"
    )
    command.add_argument(
        "--rate", type=count, metavar="HZ", help="to score at; default: 16000, or the files' if lower"
    )
    command.add_argument("--evidence", action="store_true", help="put two of the recordings on the page")
    command.add_argument(
        "-j", "--jobs", type=count, default=1, metavar="N", help="processes; 0 for one on each core"
    )
    add_output(command)
    add_gates(command)


def run(arguments: Namespace) -> int:
    ending = ending_of(arguments)
    require_installed(arguments.metric)
    entrants = [
        _entrant(arguments, *named)
        for named in zip(distinct_names(arguments.outputs), arguments.outputs, strict=True)
    ]
    with claim(arguments.out):
        suite = _suite(arguments)
        request = Request(
            Stimuli(suite), select(None, arguments.metric, suite.signal.rate), arguments.evidence
        )
        planned = plan(request, entrants, provenance_of(Path.cwd()))
        ending.gates.check_metrics(planned)
        if unmatched := ending.gates.unmatched(planned):
            raise GateError(unmatched)
        ending.check_suite(planned.suite)
        mark(arguments.out, unfinished=True)
        parts = execute(request, [entrant.system for entrant in entrants], jobs=arguments.jobs or -1)
        conclusion = ending.conclude(parts.results(planned), parts.evidence)
    return exit_status(conclusion.with_names(*suite.roles.names), parts.details)


def _suite(arguments: Namespace) -> Suite:
    speech = {"path": str(arguments.clean), "noisy": str(arguments.noisy), "text": arguments.text}

    def at(rate: int) -> Suite:
        return make_suite(checked_settings({"speech": speech, "rate": rate}, "--rate"), Path())

    suite = at(arguments.rate or 16_000)
    lowest = min(utterance.rate for utterance in suite.roles.test)
    return at(lowest) if lowest < suite.signal.rate and not arguments.rate else suite


def _entrant(arguments: Namespace, name: str, folder: Path) -> Entrant:
    if not folder.is_dir():
        raise DataError(f"{folder} is not a folder. Name one folder of outputs for each system.")
    system = System(name, Declaration("folder", folder.absolute(), Options(), None, 0), {})
    asked = (f"--metric={without_folder(metric)}" for metric in arguments.metric)
    words = ["maskbench", "evaluate", "--clean", "CLEAN", "--noisy", "NOISY", *asked, f"./{name}"]
    return Entrant(system, str(folder), shlex.join(words))
