"""maskbench score"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.cli.arguments import add_output
from pytest_maskbench.cli.gating import add_gates, ending_of, exit_status
from pytest_maskbench.pipelines.speaker.score_files import ScoreFiles
from pytest_maskbench.results.folder import claim


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("scores", nargs="+", type=Path, metavar="SCORES", help="one file for each system")
    command.add_argument("--key", required=True, type=Path, help="the trials and their labels")
    command.add_argument("--utt2spk", type=Path, metavar="FILE", help="who speaks, if the ids do not say")
    command.add_argument(
        "--key-columns", metavar="SPEC", help="such as enrol,test,label; needed if ambiguous"
    )
    command.add_argument("--score-columns", metavar="SPEC", help="such as enrol,test,score")
    command.add_argument("--llr", action="store_true", help="the scores are log-likelihood ratios")
    add_output(command)
    add_gates(command)


def run(arguments: Namespace) -> int:
    ending = ending_of(arguments)
    with claim(arguments.out):
        files = ScoreFiles(
            arguments.key,
            arguments.scores,
            arguments.utt2spk,
            arguments.key_columns,
            arguments.score_columns,
            arguments.llr,
        )
        return exit_status(ending.conclude(files.results(), {}))
