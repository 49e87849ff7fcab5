"""What the subcommands that read or judge results have in common."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli.printing import printing
from pytest_maskbench.errors import GateError
from pytest_maskbench.gates.judging import GateReport, Gates
from pytest_maskbench.report.gate_report import append_step_summary, show_gates
from pytest_maskbench.report.output import write_output
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.results.evidence import Evidence, read_evidence
from pytest_maskbench.results.file import FILE_NAME, read_results, results_file
from pytest_maskbench.results.model import GateSettings, Results
from pytest_maskbench.run.baseline_file import read_baseline, refuse_own_output, update_baseline


def read_runs(paths: Sequence[Path]) -> dict[str, Results]:
    return {str(path): read_results(path) for path in paths}


def evidence_beside(paths: Sequence[Path], results: Results) -> Evidence:
    return {k: v for path in paths for k, v in read_evidence(results, results_file(path).parent).items()}


def show(board: Board, page: Path, gate_report: GateReport | None = None) -> None:
    with printing() as screen:
        show_gates(screen, gate_report or GateReport([]))
        show_board(screen, board)
        screen.line(f"\nLeaderboard: {page}", "bold")


class Judge:
    """Reads the gates and the baseline at once, so that a mistake in them shows before any work."""

    def __init__(self, arguments: Namespace, stored: GateSettings) -> None:
        self._output: Path = arguments.out
        self._updates: bool = arguments.update_baseline
        self._path: Path | None = arguments.baseline or (Path(stored.baseline) if stored.baseline else None)
        self._gates = Gates(
            GateSettings(
                thresholds=stored.thresholds + arguments.gate,
                tolerances=stored.tolerances + arguments.tolerance,
                on_disagreement=stored.on_disagreement or arguments.fail_on_disagreement,
            )
        )
        if stored.baseline_is_outside and not arguments.baseline:
            raise GateError(
                f"The run's baseline, {stored.baseline}, is outside its project. Give --baseline."
            )
        if self._updates and not self._path:
            raise GateError("--update-baseline needs --baseline FILE.")
        self._baseline = None
        if self._path and self._updates:
            refuse_own_output(self._path, self._output / FILE_NAME)
        elif self._path:
            self._baseline = read_baseline(self._path, self._output / FILE_NAME)

    def finish(self, results: Results, evidence: Evidence) -> int:
        """Write the results, apply the gates, and give the exit status. Claim the folder first."""
        board = Board(results.changed(gates=self._gates.settings))
        gate_report = self._gates.judge(board, self._baseline)
        page = write_output(board, evidence, self._output, gate_report.outcomes)
        if self._path and self._updates:
            gate_report.outcomes.append(
                update_baseline(self._path, board.results, Path(), run_failed=not gate_report.passed)
            )
        show(board, page, gate_report)
        append_step_summary(board, gate_report)
        return int(not gate_report.passed or bool(results.with_status("failed")))
