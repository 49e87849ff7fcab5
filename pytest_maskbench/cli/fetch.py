"""maskbench fetch"""

from argparse import ArgumentParser, Namespace

from pytest_maskbench.data.cache.store import downloads_folder
from pytest_maskbench.data.corpora.librispeech import fetch_librispeech


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("suite", nargs="?", default="librispeech", choices=["librispeech"])


def run(arguments: Namespace) -> None:
    print(f"{arguments.suite} is in {fetch_librispeech(downloads_folder())}")
