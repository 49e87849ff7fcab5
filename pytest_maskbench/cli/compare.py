"""maskbench compare"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.gating import add_tolerance
from pytest_maskbench.cli.printing import printing
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.report.gate_report import failures, gates_markdown, show_gates
from pytest_maskbench.results.file import read_results, results_file
from pytest_maskbench.results.folder import refuse_superseded
from pytest_maskbench.results.model import GateSettings
from pytest_maskbench.run.baseline_file import read_baseline, why_not_whole
from pytest_maskbench.run.conclude import Conclusion, judged


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("baseline", type=Path, metavar="BASELINE")
    command.add_argument("new", type=Path, metavar="NEW")
    command.add_argument("--markdown", action="store_true", help="print Markdown for a pull request")
    add_tolerance(command)


def run(arguments: Namespace) -> int:
    baseline = read_baseline(arguments.baseline, results_file(arguments.new))
    refuse_superseded(arguments.new)
    new = read_results(arguments.new)
    if problem := why_not_whole(new):
        raise ResultsError(f"{arguments.new} cannot pass: {problem}.")
    board = Board(new)
    gates = Gates(GateSettings(tolerances=new.gates.tolerances + arguments.tolerance))
    gate_report = judged(board, gates, baseline)
    if arguments.markdown:
        print(gates_markdown(board, gate_report), end="")
    else:
        with printing() as screen:
            show_gates(screen, gate_report)
            for line in failures(board):
                screen.line(f"FAIL  {line}", "red")
    return int(not Conclusion(board, gate_report).passed)
