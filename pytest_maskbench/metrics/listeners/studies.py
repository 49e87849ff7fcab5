"""Whom listeners believed where two metrics disagreed. `python -m benchmarks.listeners` writes the table."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from pytest_maskbench.data.stored import Stored
from pytest_maskbench.metrics.declaration import Metric

# A binary mask is on a gammatone grid. Any other is soft, or on an STFT. An enhancer gives a waveform.
Processing = Literal["binary mask", "other mask", "enhancer"]

TABLE = Path(__file__).with_name("studies.json")
FEWEST_PAIRS = 5
CLEAR_SHARE = 2 / 3
# On enhancers, listeners follow the second of these metrics where it denies a gain that the first shows.
CLAIMS_GAINS, CHECKS_GAINS, CHECKING_MEASURE = "stoi", "words_recognised", "words"


class Study(Stored):
    name: str
    credit: str
    processing: str
    """What the listeners heard, in the plural."""
    scored: str
    limit: str
    stands_for: Processing | None = None
    """The kind of system whose flags quote it."""
    oracles: bool = False
    """Whether that includes oracles."""
    fitted: list[str] = []
    """Metrics that were fitted to it, so that it is no evidence on them."""


class Tally(Stored):
    """The pairs of one kind that two metrics ordered oppositely."""

    wins: dict[str, int]
    """For each of the two, the pairs that listeners ordered as it did."""
    prefers_unprocessed: str | None = None
    """The metric that preferred the mixture to a system. None for pairs of two systems."""

    @property
    def pairs(self) -> int:
        return sum(self.wins.values())

    @property
    def believed(self) -> str | None:
        """None if the listeners were split."""
        return next((name for name, count in self.wins.items() if count >= CLEAR_SHARE * self.pairs), None)


class Outcome(Stored):
    study: Study
    points: int
    models: dict[str, str] = {}
    """What a metric was measured with, where there is a choice."""
    pearson: dict[str, float]
    kendall: dict[str, float]
    tallies: list[Tally]


OUTCOMES = TypeAdapter(list[Outcome])


@cache
def outcomes() -> list[Outcome]:
    return OUTCOMES.validate_json(TABLE.read_bytes())


def studies_of(processing: Processing, *, oracles: bool) -> list[Outcome]:
    return [o for o in outcomes() if o.study.stands_for == processing and (o.study.oracles or not oracles)]


def largest_tally(
    studies: Collection[Outcome], metrics: Collection[Metric], prefers_unprocessed: Metric | None
) -> tuple[Outcome, Tally] | None:
    """A project's own metric matches nothing, whatever its name."""
    wanted = {m.name for m in metrics if m.built_in}, prefers_unprocessed and prefers_unprocessed.name
    found = [
        (outcome, tally)
        for outcome in studies
        for tally in outcome.tallies
        if (set(tally.wins), tally.prefers_unprocessed) == wanted and tally.pairs >= FEWEST_PAIRS
    ]
    return max(found, key=lambda each: each[1].pairs, default=None)
