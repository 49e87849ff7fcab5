"""All that the reports show, computed from results alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_maskbench.arrays import Floats
from pytest_maskbench.board.chains import HarmfulFrontEnd, harmful_front_ends
from pytest_maskbench.board.findings import Finding, findings_in
from pytest_maskbench.board.groups import GroupTable, Reversal, group_tables
from pytest_maskbench.board.notes import notes_on_run
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Cell, Table, interval, table_of
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.metrics.mask.error_patterns import errors_by_channel
from pytest_maskbench.metrics.speaker.details import SpeakerDetails, details_of
from pytest_maskbench.results.combine import in_order_of_commits
from pytest_maskbench.results.model import Provenance, Results
from pytest_maskbench.suites.design import ALL, TASKS
from pytest_maskbench.systems.system import UNPROCESSED
from pytest_maskbench.threads import one_thread


@dataclass(frozen=True)
class PastRun:
    provenance: Provenance
    cells: dict[str, Cell]
    """By metric, for the mean over conditions."""


class Board:
    def __init__(self, results: Results, runs: Sequence[Results] = ()) -> None:
        """`runs` are the runs that `results` was put together from, for the history."""
        self.results = results
        self._runs = in_order_of_commits(runs)
        self.scoring = Scoring(results)
        self.tasks = [t for t in TASKS if any(s.task == t and results.was_run(s) for s in results.systems)]
        with one_thread():
            self.tables = [
                table_of(self.scoring, task, condition)
                for task in self.tasks
                for condition in self.scoring.conditions(task)
            ]
        # Without a mean that only repeats the one condition.
        self.distinct_tables = [t for t in self.tables if not self.scoring.is_redundant(t.task, t.condition)]
        self.tested_pairs = {pair for table in self.tables for pair in table.tested}
        self.findings: list[Finding] = findings_in(self.distinct_tables, self.scoring)
        self.notes = notes_on_run(results)

    @property
    def tested_for_disagreement(self) -> bool:
        """If not, finding no disagreement means nothing."""
        return bool(self.tested_pairs)

    @cached_property
    def harmful_front_ends(self) -> list[HarmfulFrontEnd]:
        """One for each chain whose front end gains in the mask table while its speaker model loses."""
        return harmful_front_ends(self.tables, self.scoring)

    @cached_property
    def groups(self) -> list[GroupTable]:
        """One for each task, condition and attribute."""
        with one_thread():
            return [each for table in self.tables for each in group_tables(self.scoring, table)]

    @cached_property
    def reversals(self) -> list[tuple[GroupTable, Reversal]]:
        """One for each pair of systems and attribute: in the mean, if it is flagged there."""
        found: dict[object, tuple[GroupTable, Reversal]] = {}
        for table in (t for t in self.groups if not self.scoring.is_redundant(t.task, t.condition)):
            for flag in table.reversals:
                pair = frozenset((flag.preferred_in_a, flag.preferred_in_b))
                found.setdefault((flag.attribute, pair), (table, flag))
        return list(found.values())

    def table(self, task: Task, condition: str = ALL) -> Table:
        return next(table for table in self.tables if (table.task, table.condition) == (task, condition))

    def tables_of(self, task: Task) -> list[Table]:
        return [table for table in self.distinct_tables if table.task == task]

    def opening_tables(self, task: Task) -> list[Table]:
        """The mean; or, if no system has one, the conditions that some system completed."""
        tables = self.tables_of(task)
        scored = [table for table in tables if table.entrants]
        return tables[:1] if not scored or scored[0].condition == ALL else scored

    def speaker_details(self, system: str, condition: str) -> SpeakerDetails | None:
        """DET curve, operating points and score distributions, in one real condition."""
        scored = self.scoring.scored(system, condition)
        return details_of(scored) if scored else None

    def errors_by_channel(self, system: str, condition: str) -> tuple[Floats, Floats] | None:
        """Miss and false-alarm rates from the lowest channel up, for a mask on the suite's grid."""
        masked = {c.name for c in self.results.suite.conditions["mask"] if "ideal_mask" not in c.lacks}
        counts = [r.counts for r in self.scoring.records(system, condition) if r.condition in masked]
        return errors_by_channel(counts) if counts else None

    @cached_property
    def history(self) -> dict[str, list[PastRun]]:
        """For each system that completed two or more runs, those runs, oldest commit first."""
        runs: dict[str, list[tuple[Scoring, Provenance]]] = {}
        for scoring in map(Scoring, self._runs):
            for system in scoring.results.systems:
                whole = all(record.status == "ok" for record in scoring.results.records_of(system))
                if whole and system.name != UNPROCESSED:
                    runs.setdefault(system.name, []).append((scoring, system.provenance))
        return {
            system: [PastRun(provenance, self._cells(scoring, system)) for scoring, provenance in past]
            for system, past in runs.items()
            if len(past) > 1
        }

    def _cells(self, past: Scoring, system: str) -> dict[str, Cell]:
        """Those that can be set beside the board's own."""
        return {
            name: Cell(estimate.value, *interval(metric, estimate), estimate.n)
            for name, estimate in past.of(system, ALL).items()
            if (metric := self.results.metrics[name]).edition
            in past.results.editions(past.systems[system], name)
        }
