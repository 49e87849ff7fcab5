"""maskbench board"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.arguments import add_output
from pytest_maskbench.data.files import write_files
from pytest_maskbench.report.output import write_output
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.entries import as_entries, check_entries, read_entries
from pytest_maskbench.results.file import read_results, results_json
from pytest_maskbench.results.folder import claim
from pytest_maskbench.suites.suite import LIBRISPEECH_FINGERPRINT


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "entries", type=Path, metavar="ENTRIES", help="a folder with one file for each system"
    )
    command.add_argument("--add", type=Path, metavar="RESULTS", help="first add a run's systems as entries")
    command.add_argument("--fingerprint", help="the board's suite (default: that of librispeech)")
    add_output(command, "site")


def run(arguments: Namespace) -> None:
    with claim(arguments.out):
        _build(arguments)


def _build(arguments: Namespace) -> None:
    entries = read_entries(arguments.entries)
    added = as_entries(read_results(arguments.add), entries) if arguments.add else {}
    check_entries(entries | added, arguments.fingerprint or LIBRISPEECH_FINGERPRINT)
    board = Board(latest_of_each(entries | added))
    write_files({arguments.entries / name: results_json(entry) for name, entry in added.items()})
    for name in added:
        print(f"{'Replaced' if name in entries else 'Added'} {arguments.entries / name}")
    page = write_output(board, {}, arguments.out, self_reported=True)
    print(f"{len(entries | added)} entries are valid. Leaderboard: {page}")
