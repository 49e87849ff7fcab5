"""The gate arguments, and the end of a command that has them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from pytest_maskbench.cli.printing import printing
from pytest_maskbench.errors import GateError
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.results.model import GateSettings
from pytest_maskbench.run.conclude import Conclusion, Ending


def add_tolerance(command: ArgumentParser) -> None:
    help_text = "the loss against the baseline that may pass; repeatable"
    command.add_argument("--tolerance", action="append", default=[], metavar="METRIC=LOSS", help=help_text)


def add_gates(command: ArgumentParser) -> None:
    command.add_argument("--gate", action="append", default=[], help="such as 'my_* eer <= 0.05'; repeatable")
    command.add_argument("--baseline", type=Path, metavar="FILE", help="fail on a loss against these results")
    command.add_argument("--update-baseline", action="store_true", help="replace it, if everything passes")
    command.add_argument("--fail-on-disagreement", action="store_true", help="fail if two metrics disagree")
    add_tolerance(command)


def ending_of(arguments: Namespace, stored: GateSettings | None = None) -> Ending:
    """The arguments add to the gates that a run has `stored`."""
    stored = stored or GateSettings()
    settings = GateSettings(
        thresholds=stored.thresholds + arguments.gate,
        tolerances=stored.tolerances + arguments.tolerance,
        on_disagreement=stored.on_disagreement or arguments.fail_on_disagreement,
    )
    if stored.baseline_is_outside and not arguments.baseline:
        raise GateError(f"The run's baseline, {stored.baseline}, is outside its project. Give --baseline.")
    baseline = arguments.baseline or (Path(stored.baseline) if stored.baseline else None)
    if arguments.update_baseline and not baseline:
        raise GateError("--update-baseline needs --baseline FILE.")
    return Ending(Gates(settings), arguments.out, baseline, update=arguments.update_baseline)


def exit_status(conclusion: Conclusion, details: Sequence[str] = ()) -> int:
    """After printing it."""
    with printing() as screen:
        conclusion.show(screen, details)
    return int(not conclusion.passed)
