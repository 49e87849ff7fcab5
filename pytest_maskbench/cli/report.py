"""maskbench report"""

from argparse import Namespace

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.runs import evidence_beside, read_runs, show
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.report.output import write_output
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.file import FILE_NAME, results_file
from pytest_maskbench.results.folder import claim, refuse_superseded


def run(arguments: Namespace) -> None:
    inputs = {results_file(path).resolve(): path for path in arguments.results}
    in_place = (arguments.out / FILE_NAME).resolve() in inputs
    if in_place and len(inputs) > 1:
        raise ResultsError(f"The report would overwrite the run in {arguments.out}. Choose another with -o.")
    with claim(arguments.out):
        if in_place:  # writing them again would pass older results off as the last run's
            refuse_superseded(arguments.out)
        runs = read_runs(list(inputs.values()))
        results = latest_of_each(runs) if len(runs) > 1 else next(iter(runs.values()))
        board = Board(results, list(runs.values()))
        page = write_output(board, evidence_beside(arguments.results, results), arguments.out)
    show(board, page)
