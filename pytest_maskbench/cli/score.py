"""maskbench score"""

from argparse import Namespace

from pytest_maskbench.cli.runs import Judge
from pytest_maskbench.pipelines.speaker.score_files import ScoreFiles
from pytest_maskbench.results.folder import claim
from pytest_maskbench.results.model import GateSettings


def run(arguments: Namespace) -> int:
    judge = Judge(arguments, GateSettings())
    with claim(arguments.out):
        files = ScoreFiles(
            arguments.key,
            arguments.scores,
            arguments.utt2spk,
            arguments.key_columns,
            arguments.score_columns,
            arguments.llr,
        )
        return judge.finish(files.results(), {})
