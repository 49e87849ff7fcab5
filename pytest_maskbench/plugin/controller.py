"""The half of the plugin that gathers records, and concludes the run."""

from collections.abc import Generator
from contextlib import ExitStack
from typing import Any

import pytest

from pytest_maskbench.errors import MaskbenchError, ResultsError
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.messages import first_few
from pytest_maskbench.plugin.outcomes import report_as_tests
from pytest_maskbench.plugin.reports import ReportReader
from pytest_maskbench.plugin.settings import Settings, as_usage_error
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.results.combine import require_same_suite
from pytest_maskbench.results.folder import claim, mark
from pytest_maskbench.results.journal import Journal
from pytest_maskbench.results.model import Results
from pytest_maskbench.run.conclude import Conclusion, Ending


class Controller:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._journal = settings, Journal(settings.output)
        self._uncollected: list[str] = []
        self._conclusion: Conclusion | None = None
        self._dry = settings.config.getoption("collectonly") or settings.config.getoption("setuponly", False)

    def pytest_sessionstart(self) -> None:
        # Before xdist starts its workers, so that a suite is downloaded and checked once.
        settings = self._settings
        with as_usage_error():
            design = settings.request.stimuli.design
            if not self._dry:
                held = ExitStack()
                settings.config.add_cleanup(held.close)
                held.enter_context(claim(settings.output))
                mark(settings.output, unfinished=True)
                if not settings.request.wants_evidence:
                    self._journal.drop_audio()
        self._reader = ReportReader(self._journal, resume=settings.resumes)
        settings.for_workers["stamps"] = {
            key: e.stamp.model_dump_json() for key, e in self._reader.saved.items()
        }
        try:
            baseline, update = (
                None if settings.shard or self._dry else settings.baseline,
                settings.updates_baseline,
            )
            self._ending = Ending(
                settings.gates, settings.output, baseline, update=update, root=settings.config.rootpath
            )
            self._ending.check_suite(design)
        except ResultsError as error:
            settings.for_workers["refusal"] = str(error)

    def pytest_report_header(self) -> list[str]:
        design = self._settings.request.stimuli.design
        speakers = len(set(design.speakers)) if design.speakers_known else "unknown"
        tested = f"{len(design.speakers)} utterances by {speakers} speakers"
        return [
            f"maskbench: suite {design.name}, fingerprint {design.fingerprint}",
            f"maskbench: testing {tested}; `maskbench suites` shows the split",
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["maskbench"] = self._settings.for_workers

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if plan := getattr(node, "workeroutput", {}).get("maskbench_plan"):
            self._reader.plans.append(Results.model_validate_json(plan))

    def pytest_collection_finish(self) -> None:
        worker: Any = self._settings.config.pluginmanager.get_plugin("maskbench-worker")
        self._reader.plans += [worker.plan] if worker.plan else []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected.append(report.nodeid or "a file")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reader.receive(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        try:
            outcome = yield
        except BaseException:
            # After -x the partial results are wanted. After Ctrl-C the previous ones stay.
            if session.shouldfail and self._reader.gathering:
                self._finish(session)
            raise
        if self._reader.plans and not self._dry:
            self._finish(session)
        return outcome

    def _finish(self, session: pytest.Session) -> None:
        try:
            roles = self._settings.request.stimuli.suite.roles
            self._conclusion = self._conclude(session).with_names(*roles.names)
            outcomes = self._conclusion.gates.outcomes
        except MaskbenchError as error:
            outcomes = [Outcome("results", False, str(error))]
        if self._settings.shard and not session.testscollected:
            outcomes.append(Outcome("shard", True, "This shard has no items."))
        report_as_tests(session, outcomes)

    def _conclude(self, session: pytest.Session) -> Conclusion:
        reader, shard = self._reader, self._settings.shard
        results = reader.gathering.results(_only_plan(reader.plans)).changed(uncollected=self._uncollected)
        if not self._settings.request.stimuli.suite.built_in:
            self._journal.drop_audio(but={system.name for system in results.systems})
        problems = [Outcome("save", False, problem) for problem in reader.problems[:1]]
        problems += [] if shard or session.shouldfail else _missing(results)
        write, failed = bool(reader.gathering or shard), bool(session.testsfailed)
        return self._ending.conclude(
            results, reader.gathering.evidence, write=write, problems=problems, failed=failed
        )

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        screen = Screen(colour=self._settings.config.get_terminal_writer().hasmarkup)
        if self._conclusion:
            self._conclusion.show(screen, self._reader.gathering.details[:3], self._remarks(self._conclusion))
        elif exitstatus == pytest.ExitCode.INTERRUPTED and self._reader.gathering:
            screen.line("No results were written. Finished items are saved: add --maskbench-resume to go on.")
        if text := str(screen):
            terminalreporter.write_sep("=", "maskbench")
            terminalreporter.write_line(text)

    def _remarks(self, conclusion: Conclusion) -> list[str]:
        remarks = []
        if self._settings.resumes:
            remarks.append(f"Reused {self._reader.reused} finished items.")
        elif conclusion.page and conclusion.board.results.with_status("deselected"):
            remarks.append(
                "For the whole board without redoing finished items, run again with --maskbench-resume."
            )
        return remarks + ["Gates are left to maskbench merge."] * bool(self._settings.shard)


def _only_plan(plans: list[Results]) -> Results:
    require_same_suite({f"worker {number}": plan.suite for number, plan in enumerate(plans, 1)})
    if len({tuple((system.name, system.code) for system in plan.systems) for plan in plans}) > 1:
        raise ResultsError("The workers ran different code or depends= files. Give them all one checkout.")
    return plans[0]


def _missing(results: Results) -> list[Outcome]:
    names = [f"{record.system}[{record.condition}]" for record in results.with_status("missing")]
    message = f"{len(names)} items gave no record: {first_few(names)}. Run again with --maskbench-resume."
    return [Outcome("complete", False, message)] if names else []
