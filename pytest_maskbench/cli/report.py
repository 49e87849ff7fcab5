"""maskbench report"""

from argparse import ArgumentParser, Namespace

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.arguments import add_output, add_results
from pytest_maskbench.cli.printing import printing
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.gates.judging import GateReport
from pytest_maskbench.report.output import write_output
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.evidence import evidence_beside
from pytest_maskbench.results.file import FILE_NAME, read_results, results_file
from pytest_maskbench.results.folder import claim, refuse_superseded
from pytest_maskbench.run.conclude import Conclusion


def add_arguments(command: ArgumentParser) -> None:
    add_results(command, nargs="+")
    add_output(command, "maskbench-report")


def run(arguments: Namespace) -> None:
    inputs = {results_file(path).resolve(): path for path in arguments.results}
    in_place = (arguments.out / FILE_NAME).resolve() in inputs
    if in_place and len(inputs) > 1:
        raise ResultsError(f"The report would overwrite the run in {arguments.out}. Choose another with -o.")
    with claim(arguments.out):
        if in_place:  # writing them again would pass older results off as the last run's
            refuse_superseded(arguments.out)
        runs = {str(path): read_results(path) for path in inputs.values()}
        results = latest_of_each(runs) if len(runs) > 1 else next(iter(runs.values()))
        board = Board(results, list(runs.values()))
        page = write_output(board, evidence_beside(arguments.results, results), arguments.out)
    with printing() as screen:
        Conclusion(board, GateReport([]), page).show(screen)
