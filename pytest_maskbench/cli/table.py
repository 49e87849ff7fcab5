"""maskbench table"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.table import Table
from pytest_maskbench.cli.arguments import add_results
from pytest_maskbench.errors import InputError, ResultsError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report.exports import WRITERS
from pytest_maskbench.report.exports.sheet import Panel, joined
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.file import read_results
from pytest_maskbench.results.model import Results
from pytest_maskbench.suites.design import TASKS


def add_arguments(command: ArgumentParser) -> None:
    add_results(command, nargs="+")
    for name, default in (("metric", "the page's columns"), ("condition", "the mean")):
        command.add_argument(
            f"--{name}", action="append", default=[], metavar="NAME", help=f"repeatable (default: {default})"
        )
    command.add_argument("--task", choices=TASKS, help="default: a table for each")
    command.add_argument("--format", choices=WRITERS, default="markdown", help="default: markdown")


def run(arguments: Namespace) -> None:
    conditions, names = (list(dict.fromkeys(given)) for given in (arguments.condition, arguments.metric))
    boards = _boards(arguments.results)
    tables = [(board, table) for board in boards for table in _tables(board, arguments.task, conditions)]
    if not tables:
        raise ResultsError(f"These results have no {arguments.task or 'scored'} system.")
    _require("metric", names, list(dict.fromkeys(m.name for _, table in tables for m in table.columns)))
    panels = [Panel(board, table, _columns(table, names)) for board, table in tables]
    if not any(panel.metrics for panel in panels):
        raise ResultsError("No system in these results has a value to show.")
    text = joined(WRITERS[arguments.format]([panel for panel in panels if panel.metrics]))
    # The text is meant for a file, so it is UTF-8 whatever the terminal's encoding.
    sys.stdout.buffer.write(text.encode())
    for note in dict.fromkeys(f"{b.results.suite.name}: {note}" for b in boards for note in b.notes):
        print(note, file=sys.stderr)


def _boards(paths: Sequence[Path]) -> list[Board]:
    """One for each test set. Runs on the same set are joined, as `maskbench report` joins them."""
    sets: dict[str, dict[str, Results]] = {}
    for path in paths:
        results = read_results(path)
        sets.setdefault(results.suite.fingerprint, {})[str(path)] = results
    merged = [latest_of_each(runs) if len(runs) > 1 else next(iter(runs.values())) for runs in sets.values()]
    names = [results.suite.name for results in merged]
    return [Board(_by_fingerprint(each) if names.count(each.suite.name) > 1 else each) for each in merged]


def _by_fingerprint(results: Results) -> Results:
    suite = results.suite
    return results.changed(suite=suite.model_copy(update={"name": f"{suite.name} {suite.fingerprint[:8]}"}))


def _tables(board: Board, only: str | None, conditions: list[str]) -> list[Table]:
    tasks = [task for task in board.tasks if only in (None, task)]
    if not (conditions and tasks):
        return [table for task in tasks for table in board.opening_tables(task)]
    tables = [table for table in board.tables if table.task in tasks]
    known = list(dict.fromkeys(table.condition for table in tables))
    _require(f"condition of {board.results.suite.name}", conditions, known)
    return [table for name in conditions for table in tables if table.condition == name]


def _columns(table: Table, names: list[str]) -> list[Metric]:
    own = {metric.name: metric for metric in table.columns}
    return [own[name] for name in names if name in own] if names else table.default_columns


def _require(kind: str, names: list[str], known: list[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"These results have no {kind} named {unknown[0]!r}. {suggestion(unknown[0], known)}"
        )
