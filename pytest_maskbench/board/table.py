"""One task in one condition: values with intervals, ranks, gains and disagreements."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import isqrt

import numpy as np

from pytest_maskbench.board.differences import Difference, Pairs, rank_intervals
from pytest_maskbench.board.disagreements import Disagreement, find_disagreements
from pytest_maskbench.board.notes import notes_on, status_of
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.results.model import Status, SystemInfo
from pytest_maskbench.stats.estimate import Estimate, critical_t
from pytest_maskbench.stats.rate_interval import rate_interval
from pytest_maskbench.suites.design import ALL
from pytest_maskbench.systems.system import UNPROCESSED


@dataclass(frozen=True)
class Cell:
    value: float
    low: float | None
    high: float | None
    n: int
    rank: tuple[int, int] | None = None
    """The best and worst rank that the data allow, among oracles or among the rest."""
    gain: Difference | None = None
    """Over the unprocessed mixture; for a chain, over its speaker model alone."""
    best: bool = False
    """It has rivals, and none of them is better beyond noise."""


@dataclass(frozen=True)
class Row:
    system: SystemInfo
    status: Status
    reason: str
    """Why it is unranked, unless the status is "ok"."""
    cells: dict[str, Cell]
    """By metric. An undefined value has no cell."""
    notes: list[str]


@dataclass(frozen=True)
class Agreement:
    """Kendall's tau-b between two metrics: positive where they prefer the same systems."""

    tau: float
    systems: int


@dataclass(frozen=True)
class Table:
    task: Task
    condition: str
    metrics: list[Metric]
    """Those that some row has, in the catalog's order."""
    lead: Metric | None
    """The metric that the rows are sorted by. It is one of `metrics`."""
    rows: list[Row]
    """Best first, with unranked rows last, and oracles after all the rest."""
    disagreements: list[Disagreement]
    tested: list[tuple[str, str]]
    """The pairs of systems that were tested for disagreement."""

    @cached_property
    def default_columns(self) -> list[Metric]:
        """The lead, the other headline metrics, and the prominent ones; or all, if there are none such."""
        shown = [m for m in self.metrics if m is self.lead or m.headline or m.prominent] or self.metrics
        return sorted(shown, key=lambda metric: (metric is not self.lead, not metric.headline))

    @cached_property
    def columns(self) -> list[Metric]:
        """The default ones, and then those shown on demand."""
        return [*self.default_columns, *(m for m in self.metrics if m not in self.default_columns)]

    @property
    def entrants(self) -> list[Row]:
        """The rows with a value to show, other than the unprocessed mixture."""
        rows = (row for row in self.rows if row.system.name != UNPROCESSED)
        return [row for row in rows if any(metric.name in row.cells for metric in self.metrics)]

    def agreement(self, *, oracle: bool = False) -> dict[tuple[str, str], Agreement]:
        """Between each two ranked metrics. It only describes, and needs three systems."""
        rows = [row for row in self.rows if row.system.oracle == oracle]
        orders = {}
        for metric in (metric for metric in self.metrics if metric.ranked):
            values = [row.cells[metric.name].value if metric.name in row.cells else np.nan for row in rows]
            orders[metric.name] = metric.sign * np.sign(np.subtract.outer(values, values)).ravel()
        taus = {}
        for a, b in combinations(orders, 2):
            both = ~np.isnan(orders[a] + orders[b])
            x, y = orders[a][both], orders[b][both]
            if both.sum() >= 3 * 3 and x.any() and y.any():
                taus[a, b] = Agreement(float(x @ y / np.sqrt((x @ x) * (y @ y))), isqrt(both.sum()))
        return taus


def interval(metric: Metric, estimate: Estimate) -> tuple[float | None, float | None]:
    """The 95% interval, within the values that the metric can take."""
    if estimate.standard_error is None:
        return None, None
    if estimate.events is not None:
        return rate_interval(estimate)
    margin = critical_t(estimate.df) * estimate.standard_error
    low, high = estimate.value - margin, estimate.value + margin
    return (
        low if metric.lowest is None else max(low, metric.lowest),
        high if metric.highest is None else min(high, metric.highest),
    )


def table_of(scoring: Scoring, task: Task, condition: str) -> Table:
    results = scoring.results
    systems = sorted(
        (s for s in results.systems if s.task == task and results.was_run(s)), key=lambda s: s.name
    )
    found = {system.name: scoring.of(system.name, condition) for system in systems}
    metrics = [
        results.metrics[m] for m in results.metrics_of(task) if any(m in each for each in found.values())
    ]

    cells: dict[str, dict[str, Cell]] = {system.name: {} for system in systems}
    for metric in metrics:
        for name, cell in _column(scoring, systems, condition, metric).items():
            cells[name][metric.name] = cell
    rows = []
    for system in systems:
        records = scoring.records(system.name, condition)
        notes = notes_on(results, system, records, found[system.name])
        notes += dict.fromkeys(f"{name} failed: {why}" for r in records for name, why in r.failures.items())
        if lacking := [results.metrics[name] for name in scoring.outdated(system.name)]:
            labels = [metric.label for metric in lacking if metric.headline and task in metric.tasks]
            notes += (
                [f"{', '.join(labels)} left out: measured in another version; run it again"] if labels else []
            )
        rows.append(Row(system, *status_of(records), cells[system.name], notes))

    shown = _worth_a_column(metrics, rows)
    lead = _lead(task, shown, rows)
    for row in (row for row in rows if row.status == "ok" and row.system.name != UNPROCESSED):
        if not any(metric.name in row.cells for metric in shown):
            row.notes.append("it has a value on none of this run's metrics")
    rows.sort(key=lambda row: (row.system.oracle, _place(row, lead)))

    # Means over different conditions can order systems differently though the metrics agree in each.
    averaged = results.suite.conditions[task] if condition == ALL else []
    headline = [metric for metric in metrics if metric.headline and all(c.defines(metric) for c in averaged)]
    flagged = {s: {m.name: found[s].get(m.name) for m in headline} for s in found}
    oracles = {system.name for system in systems if system.oracle}
    disagreements = find_disagreements(flagged, headline, oracles)
    return Table(task, condition, shown, lead, rows, disagreements.flags, disagreements.tested)


def _worth_a_column(metrics: list[Metric], rows: list[Row]) -> list[Metric]:
    """A column that only the unprocessed row has would compare nothing."""
    others = [row for row in rows if row.status == "ok" and row.system.name != UNPROCESSED] or rows
    return [m for m in metrics if m.role != "recorded" and any(m.name in row.cells for row in others)]


def _lead(task: Task, metrics: list[Metric], rows: list[Row]) -> Metric | None:
    """The one that is declared to lead; without it, the one that ranks most rows."""

    def claim(metric: Metric) -> tuple[bool, int, bool]:
        return metric.leads == task, sum(metric.name in row.cells for row in rows), metric.headline

    return max((metric for metric in metrics if metric.ranked), key=claim, default=None)


def _place(row: Row, lead: Metric | None) -> float:
    return -lead.sign * row.cells[lead.name].value if lead and lead.name in row.cells else np.inf


def _column(scoring: Scoring, systems: list[SystemInfo], condition: str, metric: Metric) -> dict[str, Cell]:
    column = {system.name: scoring.of(system.name, condition).get(metric.name) for system in systems}
    ranks: dict[str, tuple[int, int] | None] = {}
    gains: dict[str, Difference | None] = {}
    best: set[str] = set()
    for oracle in (False, True) if metric.ranked else ():
        group = [system.name for system in systems if system.oracle == oracle]
        pairs = Pairs(metric, [column[name] for name in group])
        ranks |= zip(group, rank_intervals(pairs), strict=True)
        highest = {name: rank[0] for name in group if (rank := ranks[name])}
        best |= {name for name, rank in highest.items() if rank == 1 and len(highest) > 1}
    floors = {s.name: s.speaker_model or UNPROCESSED for s in systems if s.name != UNPROCESSED}
    if metric.ranked and any(map(column.get, floors.values())):
        pairs, place = Pairs(metric, list(column.values())), list(column).index
        gains = {s: pairs.between(place(s), place(floor)) for s, floor in floors.items() if floor in column}
    return {
        name: Cell(
            estimate.value,
            *interval(metric, estimate),
            estimate.n,
            ranks.get(name),
            gains.get(name),
            name in best,
        )
        for name, estimate in column.items()
        if estimate
    }
