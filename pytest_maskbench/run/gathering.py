"""The parts of a run as they arrive, in any order, put together as its results."""

from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.results.model import Record, Results, Status
from pytest_maskbench.results.part import Part
from pytest_maskbench.results.provenance import anonymous

LONGEST_REASON = 400


def unfinished(system: str, condition: str, status: Status, reason: str, *details: str) -> Part:
    """`reason` may be published, so it must be in our own words."""
    reason = anonymous(reason.partition("\n")[0])[:LONGEST_REASON]
    return Part(
        record=Record(system=system, condition=condition, status=status, reason=reason), details=list(details)
    )


class Gathering:
    def __init__(self) -> None:
        self._parts: dict[tuple[str, str], Part] = {}

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, part: Part) -> None:
        self._parts[part.record.system, part.record.condition] = part

    @property
    def evidence(self) -> Evidence:
        return {item: part.examples for item, part in self._parts.items() if part.examples}

    @property
    def details(self) -> list[str]:
        return [detail for _, part in sorted(self._parts.items()) for detail in part.details]

    def results(self, plan: Results) -> Results:
        arrived = {key: part.record for key, part in self._parts.items()}
        return plan.changed(records=[arrived.get((r.system, r.condition), r) for r in plan.records])
