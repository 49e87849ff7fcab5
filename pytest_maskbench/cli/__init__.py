"""The maskbench command. Each subcommand is a module with `add_arguments` and `run`.

Only the one that is called is loaded, so --help is instant.
"""

import gc
import io
import sys
from argparse import ArgumentParser
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from pytest_maskbench import __version__
from pytest_maskbench.errors import GateError, MaskbenchError

COMMANDS = {
    "init": "write a starter bench file, ini keys and a GitHub workflow",
    "evaluate": "score folders of enhanced audio against clean and noisy folders",
    "report": "make one page from results; several runs of a system show its history",
    "table": "print a table for a paper, with several test sets side by side",
    "compare": "judge results against a baseline",
    "merge": "join the shards of a run, and apply the gates that they were given",
    "score": "make a leaderboard from speaker-verification scores or embeddings",
    "export": "write a suite's mixtures and training pairs as WAV files",
    "listeners": "see how well each metric predicts your listening test",
    "suites": "list the built-in suites, or check one before a long run",
    "fetch": "download a suite's speech ahead of time",
    "cache": "show the cache, or clear it",
    "board": "check a folder of published entries, and build their site",
}


def parser(loaded: Collection[str] = COMMANDS) -> ArgumentParser:
    root = ArgumentParser(prog="maskbench", description="To run benchmarks, use: pytest --maskbench")
    root.add_argument("--version", action="version", version=__version__)
    subcommands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = subcommands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in loaded:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return root


@contextmanager
def _uncollected() -> Iterator[None]:
    """What imports make is there to stay. Searching it for cycles, up to the exit, takes half a second."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    """0 for success, 1 for a failed gate or unusable input, 2 for a mistyped command."""
    words = sys.argv[1:] if argv is None else list(argv)
    with _uncollected() if argv is None else nullcontext():
        arguments = parser(words[:1]).parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.run(arguments) or 0
    except MaskbenchError as error:
        print(
            f"maskbench {arguments.command}: {error}",
            *getattr(error, "__notes__", ()),
            sep="\n",
            file=sys.stderr,
        )
        return 2 if isinstance(error, GateError) else 1
    except KeyboardInterrupt:
        return 130
