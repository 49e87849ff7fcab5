"""Gates as test results, so that the exit status, the summary and JUnit all agree."""

from collections.abc import Sequence

import pytest

from pytest_maskbench.gates.outcome import Outcome


def is_gate(nodeid: object) -> bool:
    return str(nodeid).startswith("maskbench::")


def report_as_tests(session: pytest.Session, outcomes: Sequence[Outcome]) -> None:
    """Gates need every record, so they cannot be items that a worker runs; they are only reported."""
    session.testscollected += len(outcomes)
    hook = session.config.hook
    for outcome in outcomes:
        nodeid, location = f"maskbench::{outcome.name}", ("maskbench", None, outcome.name)
        hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
        for when in ("setup", "call", "teardown"):
            failed = when == "call" and not outcome.passed
            word, longrepr = ("failed", outcome.message) if failed else ("passed", None)
            report = pytest.TestReport(nodeid, location, {}, word, longrepr, when)  # type: ignore[arg-type]
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
