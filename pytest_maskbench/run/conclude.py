"""The end of a run, in one order: judge it, write its files, and only then replace the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.gates.judging import GateReport, Gates
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.messages import first_few
from pytest_maskbench.report.gate_report import append_step_summary, show_gates
from pytest_maskbench.report.output import write_output
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.combine import require_same_suite
from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.results.file import FILE_NAME
from pytest_maskbench.results.model import Results
from pytest_maskbench.run.baseline_file import read_baseline, refuse_own_output, update_baseline
from pytest_maskbench.suites.design import Design


@dataclass(frozen=True)
class Conclusion:
    board: Board
    gates: GateReport
    page: Path | None = None

    @property
    def passed(self) -> bool:
        return self.gates.passed and not self.board.results.with_status("failed")

    def with_names(self, tests: Sequence[str], enrolments: Sequence[str]) -> "Conclusion":
        """For the terminal alone: the recordings that the gates only number."""

        def named(outcome: Outcome) -> Outcome:
            kinds = ("Utterance", outcome.utterances, tests), ("Enrolment", outcome.enrolments, enrolments)
            keys = " ".join(
                f"{kind} {first_few((f'{i + 1} is {names[i]}' for i in numbered), 12)}."
                for kind, numbered, names in kinds
                if numbered
            )
            return replace(outcome, message=f"{outcome.message}\n{keys}") if keys else outcome

        return replace(self, gates=replace(self.gates, outcomes=list(map(named, self.gates.outcomes))))

    def show(self, screen: Screen, details: Sequence[str] = (), remarks: Sequence[str] = ()) -> None:
        for detail in details:
            screen.line(f"{detail}\n", "red")
        show_gates(screen, self.gates)
        show_board(screen, self.board)
        for remark in remarks:
            screen.line(remark)
        if self.page:
            screen.line(f"\nLeaderboard: {self.page}", "bold")


class Ending:
    """Made before the work, so that a mistake in a gate or a baseline shows at once."""

    def __init__(
        self,
        gates: Gates,
        output: Path,
        baseline: Path | None = None,
        *,
        update: bool = False,
        root: Path = Path(),
    ) -> None:
        """`root` is the project's, from which results name their files."""
        self.gates, self._output, self._root = gates, output, root
        self._to_update = baseline if update else None
        if self._to_update:
            refuse_own_output(self._to_update, output / FILE_NAME)
        self._baseline = read_baseline(baseline, output / FILE_NAME) if baseline and not update else None

    def check_suite(self, design: Design) -> None:
        if self._baseline:
            require_same_suite({"the baseline": self._baseline.suite, "this run": design})

    def conclude(
        self,
        results: Results,
        evidence: Evidence,
        *,
        write: bool = True,
        problems: Sequence[Outcome] = (),
        failed: bool = False,
    ) -> Conclusion:
        """The caller has claimed the output folder. `failed` says that something outside the results did."""
        results = results.changed(gates=self.gates.settings)
        board = Board(results)
        report = judged(board, self.gates, self._baseline)
        page = write_output(board, evidence, self._output, report.outcomes) if write else None
        report.outcomes.extend(problems)
        if self._to_update:
            failed = failed or not report.passed
            report.outcomes.append(update_baseline(self._to_update, results, self._root, run_failed=failed))
        append_step_summary(board, report)
        return Conclusion(board, report, page)


def judged(board: Board, gates: Gates, baseline: Results | None) -> GateReport:
    """A shard is judged when it is merged. A measure that failed fails any run."""
    report = GateReport([]) if board.results.shard else gates.judge(board, baseline)
    failures: dict[str, list[str]] = {}
    for record in board.results.records:
        for name, reason in record.failures.items():
            failures.setdefault(name, []).append(
                f"The metric {name} failed on {record.system}[{record.condition}], {reason}"
            )
    report.outcomes.extend(
        Outcome(f"metric[{name}]", False, first_few(lines, 3, "\n")) for name, lines in failures.items()
    )
    return report
