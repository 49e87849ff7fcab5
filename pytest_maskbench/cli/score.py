"""maskbench score"""

from argparse import ArgumentParser, Namespace
from itertools import zip_longest
from pathlib import Path

from pytest_maskbench.cli.arguments import add_output, count
from pytest_maskbench.cli.gating import add_gates, ending_of, exit_status
from pytest_maskbench.pipelines.speaker.embedding_files import EmbeddingFile
from pytest_maskbench.pipelines.speaker.score_files import ScoreFiles
from pytest_maskbench.results.folder import claim


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("scores", nargs="*", type=Path, metavar="SCORES", help="one file for each system")
    command.add_argument("--key", required=True, type=Path, help="the trials and their labels")
    command.add_argument("--utt2spk", type=Path, metavar="FILE", help="who speaks, if the ids do not say")
    command.add_argument(
        "--key-columns", metavar="SPEC", help="such as enrol,test,label; needed if ambiguous"
    )
    command.add_argument("--score-columns", metavar="SPEC", help="such as enrol,test,score")
    command.add_argument("--llr", action="store_true", help="the scores are log-likelihood ratios")
    for flag, what in (
        ("--embeddings", "one .npz, .ark or .scp for each system, scored by cosine"),
        ("--cohort", "other speakers' embeddings: one file for each of --embeddings, in their order"),
    ):
        command.add_argument(
            flag, nargs="+", action="extend", default=[], type=Path, metavar="FILE", help=what
        )
    command.add_argument("--norm", choices=["z", "t", "s", "as"], help="score normalisation against --cohort")
    command.add_argument(
        "--cohort-size",
        type=count,
        metavar="N",
        help=f"how many of the highest cohort scores --norm as keeps (default: {EmbeddingFile.cohort_size})",
    )
    command.add_argument("--groups", type=Path, metavar="TABLE", help="a table of speakers or recordings")
    add_output(command)
    add_gates(command)
    command.set_defaults(mistyped=command.error)


def _mistake_in(arguments: Namespace) -> str | None:
    if not (arguments.scores or arguments.embeddings):
        return "give score files, or --embeddings"
    if bool(arguments.cohort) != bool(arguments.norm):
        return "--cohort and --norm go together"
    if arguments.cohort and len(arguments.cohort) != len(arguments.embeddings):
        return "give one --cohort file for each --embeddings file, made by the same model"
    if arguments.cohort_size is not None and (arguments.norm != "as" or arguments.cohort_size < 2):
        return "--cohort-size goes with --norm as, and is 2 or more"
    if arguments.llr and arguments.embeddings:
        return "--llr is for score files: cosines are not log-likelihood ratios"
    return None


def _embedding_files(arguments: Namespace) -> list[EmbeddingFile]:
    size = arguments.cohort_size or EmbeddingFile.cohort_size
    files = zip_longest(arguments.embeddings, arguments.cohort)
    return [EmbeddingFile(path, cohort, arguments.norm, size) for path, cohort in files]


def run(arguments: Namespace) -> int:
    if mistake := _mistake_in(arguments):
        arguments.mistyped(mistake)
    ending = ending_of(arguments)
    with claim(arguments.out):
        files = ScoreFiles(
            arguments.key,
            [*arguments.scores, *_embedding_files(arguments)],
            arguments.utt2spk,
            arguments.key_columns,
            arguments.score_columns,
            arguments.llr,
            groups=arguments.groups,
        )
        conclusion = ending.conclude(files.results(), {})
    return exit_status(conclusion.with_names(*files.names))
