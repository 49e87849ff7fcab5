"""What has arrived from the workers, each item saved as soon as it does."""

import pytest

from pytest_maskbench.errors import DataError
from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.results.journal import Journal, SavedItem, entry_name
from pytest_maskbench.results.model import Record, Results, Status
from pytest_maskbench.results.part import Part
from pytest_maskbench.results.provenance import anonymous

LONGEST_REASON = 400


class Inbox:
    def __init__(self, journal: Journal, *, resume: bool) -> None:
        self._journal = journal
        self.saved = journal.entries() if resume else {}
        self.plans: list[Results] = []
        self.reused = 0
        self.problems: list[str] = []
        self._parts: dict[tuple[str, str], Part] = {}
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
            self._keep(Part.model_validate_json(message.pop("unprocessed")))
        if "reused" in message:
            self._keep(self.saved[entry_name(*key)].part)
            self.reused += 1
        elif "entry" in message:
            self._save(SavedItem.model_validate_json(message.pop("entry")))
        elif not report.passed and report.when != "teardown":
            status: Status = "skipped" if report.skipped else "failed"
            reason = anonymous(message.get("reason", "its worker died").partition("\n")[0])[:LONGEST_REASON]
            self._keep(Part(record=Record(system=key[0], condition=key[1], status=status, reason=reason)))
            self._journal.forget(*key)

    def _save(self, entry: SavedItem) -> None:
        self._keep(entry.part)
        try:
            self._journal.save(entry)
        except DataError as error:
            self.problems.append(str(error))

    def _keep(self, part: Part) -> None:
        self._parts[part.record.system, part.record.condition] = part

    @property
    def is_empty(self) -> bool:
        return not self._parts

    @property
    def evidence(self) -> Evidence:
        return {system: part.examples for (system, _), part in self._parts.items() if part.examples}

    def results(self, uncollected: list[str]) -> Results:
        """The plan, with the records that arrived."""
        plan = self.plans[0]
        arrived = {key: part.record for key, part in self._parts.items()}
        records = [arrived.get((record.system, record.condition), record) for record in plan.records]
        return plan.changed(records=records, uncollected=uncollected)
