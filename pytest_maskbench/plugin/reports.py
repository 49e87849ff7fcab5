"""Reading the parts that workers attach to pytest's reports, and saving each as soon as it arrives."""

import pytest

from pytest_maskbench.errors import DataError
from pytest_maskbench.results.journal import Journal, SavedItem, entry_name
from pytest_maskbench.results.model import Results
from pytest_maskbench.results.part import Part
from pytest_maskbench.run.gathering import Gathering, unfinished


class ReportReader:
    def __init__(self, journal: Journal, *, resume: bool) -> None:
        self._journal = journal
        self.saved = journal.entries() if resume else {}
        self.gathering = Gathering()
        self.plans: list[Results] = []
        self.reused = 0
        self.problems: list[str] = []
        self._keys: dict[str, tuple[str, str]] = {}

    def receive(self, report: pytest.TestReport) -> None:
        message = getattr(report, "maskbench", {})
        if message:
            self._keys[report.nodeid] = message["system"], message["condition"]
        # The report of a dead worker's item is made by xdist, and has no message.
        key = self._keys.get(report.nodeid)
        if key is None:
            return
        if "plan" in message:
            self.plans.append(Results.model_validate_json(message.pop("plan")))
        if "unprocessed" in message:
            self.gathering.add(Part.model_validate_json(message.pop("unprocessed")))
        if "reused" in message:
            self.gathering.add(self.saved[entry_name(*key)].part)
            self.reused += 1
        elif "finished" in message:
            self._save(SavedItem.model_validate_json(message.pop("finished")))
        elif not report.passed and report.when != "teardown":
            reason = message.get("reason", "its worker died")
            self.gathering.add(unfinished(*key, "skipped" if report.skipped else "failed", reason))
            self._journal.forget(*key)

    def _save(self, item: SavedItem) -> None:
        self.gathering.add(item.part)
        try:
            if item.part.details:  # a metric failed, and will be tried again
                self._journal.forget(item.part.record.system, item.part.record.condition)
            else:
                self._journal.save(item)
        except DataError as error:
            self.problems.append(str(error))
