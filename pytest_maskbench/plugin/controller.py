"""The half of the plugin that gathers records, writes the results and applies the gates."""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.errors import MaskbenchError, ResultsError
from pytest_maskbench.gates.judging import GateReport
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.messages import first_few
from pytest_maskbench.plugin.inbox import Inbox
from pytest_maskbench.plugin.outcomes import report_as_tests
from pytest_maskbench.plugin.run import Run, as_usage_error
from pytest_maskbench.report.gate_report import append_step_summary, show_gates
from pytest_maskbench.report.output import write_output
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.combine import require_same_suite
from pytest_maskbench.results.file import FILE_NAME
from pytest_maskbench.results.folder import claim, mark
from pytest_maskbench.results.journal import Journal
from pytest_maskbench.results.model import Results
from pytest_maskbench.run.baseline_file import read_baseline, refuse_own_output, update_baseline


class Controller:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._baseline: Results | None = None
        self._uncollected: list[str] = []
        self._board: Board | None = None
        self._gate_report = GateReport([])
        self._page: Path | None = None
        self._dry = run.config.getoption("collectonly") or run.config.getoption("setuponly", False)

    def pytest_sessionstart(self) -> None:
        # Before xdist starts its workers, so that a suite is downloaded and checked once.
        run = self._run
        with as_usage_error():
            design = run.stimuli.design
            if not self._dry:
                held = ExitStack()
                run.config.add_cleanup(held.close)
                held.enter_context(claim(run.output))
                mark(run.output, unfinished=True)
                if not run.wants_evidence:
                    Journal(run.output).drop_audio()
        self._inbox = Inbox(Journal(run.output), resume=run.resumes)
        run.briefing["stamps"] = {name: e.stamp.model_dump_json() for name, e in self._inbox.saved.items()}
        try:
            if run.baseline and run.updates_baseline:
                refuse_own_output(run.baseline, run.output / FILE_NAME)
            elif run.baseline and not run.shard and not self._dry:
                self._baseline = read_baseline(run.baseline, run.output / FILE_NAME)
                require_same_suite({"the baseline": self._baseline.suite, "this run": design})
        except ResultsError as error:
            run.briefing["refusal"] = str(error)

    def pytest_report_header(self) -> list[str]:
        design = self._run.stimuli.design
        speakers = len(set(design.speakers)) if design.speakers_known else "unknown"
        tested = f"{len(design.speakers)} utterances by {speakers} speakers"
        return [
            f"maskbench: suite {design.name}, fingerprint {design.fingerprint}",
            f"maskbench: testing {tested}; `maskbench suites` shows the split",
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["maskbench"] = self._run.briefing

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if plan := getattr(node, "workeroutput", {}).get("maskbench_plan"):
            self._inbox.plans.append(Results.model_validate_json(plan))

    def pytest_collection_finish(self) -> None:
        worker: Any = self._run.config.pluginmanager.get_plugin("maskbench-worker")
        self._inbox.plans += [worker.plan] if worker.plan else []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected.append(report.nodeid or "a file")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._inbox.receive(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        try:
            outcome = yield
        except BaseException:
            # After -x the partial results are wanted. After Ctrl-C the previous ones stay.
            if session.shouldfail and not self._inbox.is_empty:
                self._finish(session)
            raise
        if self._inbox.plans and not self._dry:
            self._finish(session)
        return outcome

    def _finish(self, session: pytest.Session) -> None:
        run, inbox = self._run, self._inbox
        problems = [Outcome("save", False, problem) for problem in inbox.problems[:1]]
        try:
            _require_one_plan(inbox.plans)
            self._board = board = Board(inbox.results(self._uncollected))
            if not run.stimuli.suite.built_in:
                Journal(run.output).drop_audio(but={system.name for system in board.results.systems})
            if not run.shard:
                self._gate_report = run.gates.judge(board, self._baseline)
                problems += _missing(board.results) if not session.shouldfail else []
            if not inbox.is_empty or run.shard:
                self._page = write_output(board, inbox.evidence, run.output, self._gate_report.outcomes)
            outcomes = self._gate_report.outcomes
            outcomes += problems
            if run.baseline and run.updates_baseline:
                failed = bool(session.testsfailed) or not self._gate_report.passed
                outcomes.append(
                    update_baseline(run.baseline, board.results, run.config.rootpath, run_failed=failed)
                )
            append_step_summary(board, self._gate_report)
        except MaskbenchError as error:
            self._gate_report.outcomes.append(Outcome("results", False, str(error)))
        if run.shard and not session.testscollected:
            self._gate_report.outcomes.append(Outcome("shard", True, "This shard has no items."))
        self._gate_report.outcomes[:] = map(self._with_names, self._gate_report.outcomes)
        report_as_tests(session, self._gate_report.outcomes)

    def _with_names(self, outcome: Outcome) -> Outcome:
        """For the terminal alone, once all that may be published has been written."""
        tested = self._run.stimuli.suite.roles.test
        names = first_few(
            (f"{index + 1} is {tested[index].recording.id}" for index in outcome.utterances), 12
        )
        return replace(outcome, message=f"{outcome.message}\nUtterance {names}.") if names else outcome

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        writer = self._run.config.get_terminal_writer()
        screen = Screen(colour=writer.hasmarkup)
        if self._board:
            show_gates(screen, self._gate_report)
            show_board(screen, self._board)
        elif exitstatus == pytest.ExitCode.INTERRUPTED and not self._inbox.is_empty:
            screen.line("No results were written. Finished items are saved: add --maskbench-resume to go on.")
        if self._run.resumes and self._board:
            screen.line(f"Reused {self._inbox.reused} finished items.")
        elif self._page and self._board and self._board.results.with_status("deselected"):
            screen.line(
                "For the whole board without redoing finished items, run again with --maskbench-resume."
            )
        if self._run.shard and self._board:
            screen.line("Gates are left to maskbench merge.")
        if self._page:
            screen.line(f"\nLeaderboard: {self._page}", "bold")
        if text := str(screen):
            terminalreporter.write_sep("=", "maskbench")
            terminalreporter.write_line(text)


def _require_one_plan(plans: list[Results]) -> None:
    require_same_suite({f"worker {number}": plan.suite for number, plan in enumerate(plans, 1)})
    if len({tuple((system.name, system.code) for system in plan.systems) for plan in plans}) > 1:
        raise ResultsError("The workers ran different code or depends= files. Give them all one checkout.")


def _missing(results: Results) -> list[Outcome]:
    names = [f"{record.system}[{record.condition}]" for record in results.with_status("missing")]
    message = f"{len(names)} items gave no record: {first_few(names)}. Run again with --maskbench-resume."
    return [Outcome("complete", False, message)] if names else []
