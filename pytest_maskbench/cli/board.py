"""maskbench board"""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.arguments import add_output
from pytest_maskbench.data.files import write_files
from pytest_maskbench.errors import InputError
from pytest_maskbench.report.output import write_output
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.entries import as_entries, check_entries, read_entries
from pytest_maskbench.results.evidence import discard_evidence, evidence_beside, evidence_files, read_evidence
from pytest_maskbench.results.file import file_content, read_results
from pytest_maskbench.results.folder import claim
from pytest_maskbench.results.model import WEB_ADDRESS
from pytest_maskbench.suites.suite import LIBRISPEECH_SUITES


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "entries", type=Path, metavar="ENTRIES", help="a folder with one file for each system"
    )
    command.add_argument("--add", type=Path, metavar="RESULTS", help="first add a run's systems as entries")
    command.add_argument("--repository", metavar="URL", help="where the added systems' code is published")
    command.add_argument(
        "--fingerprint",
        default="librispeech",
        help="of the board's suite; or librispeech (the default) or librispeech-rooms",
    )
    command.add_argument(
        "--link",
        nargs=2,
        action="append",
        default=[],
        metavar=("TEXT", "ADDRESS"),
        help="to another board; repeatable",
    )
    add_output(command, "site")


def run(arguments: Namespace) -> None:
    if arguments.repository and not (arguments.add and re.match(WEB_ADDRESS, arguments.repository)):
        raise InputError(
            "--repository goes with --add, and takes an https:// address with no login or query."
        )
    with claim(arguments.out):
        _build(arguments)


def _build(arguments: Namespace) -> None:
    folder, entries = arguments.entries, read_entries(arguments.entries)
    run = read_results(arguments.add) if arguments.add else None
    added = as_entries(run, entries, arguments.repository) if run else {}
    check_entries(entries | added, LIBRISPEECH_SUITES.get(arguments.fingerprint, arguments.fingerprint))
    board = Board(latest_of_each(entries | added))
    evidence = read_evidence(board.results, folder)
    if run:
        evidence = evidence_beside([arguments.add], run) | evidence
        files = {folder / name: file_content(entry, folder / name) for name, entry in added.items()}
        examples = evidence_files(board.results, evidence, folder)
        write_files(files | examples)
        discard_evidence(folder, but=examples)
    for name in added:
        print(f"{'Replaced' if name in entries else 'Added'} {folder / name}")
    page = write_output(board, evidence, arguments.out, self_reported=True, links=arguments.link)
    print(f"{len(entries | added)} entries are valid. Leaderboard: {page}")
