"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def add_results(command: ArgumentParser, nargs: str | None) -> None:
    command.add_argument(
        "results", nargs=nargs, type=Path, metavar="RESULTS", help="results.json, or its folder"
    )


def add_output(command: ArgumentParser, default: str = "maskbench-results") -> None:
    command.add_argument(
        "-o", "--out", type=Path, default=Path(default), metavar="DIR", help=f"default: {default}"
    )


def add_data(command: ArgumentParser) -> None:
    command.add_argument("--data", type=Path, metavar="DIR", help="a folder that holds LibriSpeech/")
