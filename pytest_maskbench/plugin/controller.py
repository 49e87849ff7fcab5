"""The half of the plugin that gathers records, writes the results and applies the gates."""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_maskbench.analysis.baseline_file import read_baseline, refuse_own_output, update_baseline
from pytest_maskbench.analysis.board import Board
from pytest_maskbench.analysis.gates import Judgement
from pytest_maskbench.analysis.verdict import Verdict
from pytest_maskbench.data.messages import some
from pytest_maskbench.errors import MaskbenchError, ResultsError
from pytest_maskbench.plugin.inbox import Inbox
from pytest_maskbench.plugin.run import Run, as_usage_error
from pytest_maskbench.plugin.verdicts import report_as_tests
from pytest_maskbench.report.judgement import append_step_summary, show_judgement
from pytest_maskbench.report.output import write_output
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.combine import require_same_suite
from pytest_maskbench.results.file import FILE_NAME
from pytest_maskbench.results.folder import claim, mark
from pytest_maskbench.results.journal import Journal
from pytest_maskbench.results.model import Results


class Controller:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._baseline: Results | None = None
        self._uncollected: list[str] = []
        self._board: Board | None = None
        self._judgement = Judgement([])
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
        problems = [Verdict("save", False, problem) for problem in inbox.problems[:1]]
        try:
            _require_one_plan(inbox.plans)
            self._board = board = Board(inbox.results(self._uncollected))
            if not run.stimuli.suite.built_in:
                Journal(run.output).drop_audio(but={system.name for system in board.results.systems})
            if not run.shard:
                self._judgement = run.gates.judge(board, self._baseline)
                problems += _missing(board.results) if not session.shouldfail else []
            if not inbox.is_empty or run.shard:
                self._page = write_output(board, inbox.evidence, run.output, self._judgement.verdicts)
            verdicts = self._judgement.verdicts
            verdicts += problems
            if run.baseline and run.updates_baseline:
                failed = bool(session.testsfailed) or not self._judgement.passed
                verdicts.append(
                    update_baseline(run.baseline, board.results, run.config.rootpath, run_failed=failed)
                )
            append_step_summary(board, self._judgement)
        except MaskbenchError as error:
            self._judgement.verdicts.append(Verdict("results", False, str(error)))
        if run.shard and not session.testscollected:
            self._judgement.verdicts.append(Verdict("shard", True, "This shard has no items."))
        self._judgement.verdicts[:] = map(self._with_names, self._judgement.verdicts)
        report_as_tests(session, self._judgement.verdicts)

    def _with_names(self, verdict: Verdict) -> Verdict:
        """For the terminal alone, once all that may be published has been written."""
        tested = self._run.stimuli.suite.cast.test
        names = some((f"{index + 1} is {tested[index].recording.id}" for index in verdict.utterances), 12)
        return replace(verdict, message=f"{verdict.message}\nUtterance {names}.") if names else verdict

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        writer = self._run.config.get_terminal_writer()
        screen = Screen(colour=writer.hasmarkup)
        if self._board:
            show_judgement(screen, self._judgement)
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


def _missing(results: Results) -> list[Verdict]:
    names = [f"{record.system}[{record.condition}]" for record in results.with_status("missing")]
    message = f"{len(names)} items gave no record: {some(names)}. Run again with --maskbench-resume."
    return [Verdict("complete", False, message)] if names else []
