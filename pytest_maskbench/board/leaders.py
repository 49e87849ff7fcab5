"""Who comes first in a table, and whether the data can tell."""

from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import Difference, Pairs, wins
from pytest_maskbench.board.table import Cell, Table
from pytest_maskbench.metrics.declaration import Metric


@dataclass(frozen=True)
class Lead:
    metric: Metric
    system: str
    cell: Cell
    unbeaten: list[str]
    """The systems that nothing beats beyond noise."""
    rivals: list[str]
    """The systems that it does not beat beyond noise, best first. Empty without intervals."""
    challenger: str | None
    """The first of the rivals, or else the runner-up."""
    margin: Difference | None
    """Over the challenger."""
    field: int
    """How many systems have this metric."""


def leads_in(board: Board, table: Table) -> list[Lead]:
    """On the table's lead, and then on each other headline metric that two systems have.

    Oracles lead only where there is nothing else.
    """
    if not (table.lead and table.entrants):
        return []
    oracle = all(row.system.oracle for row in table.entrants)
    others = (metric for metric in table.metrics if metric.headline and metric is not table.lead)
    first, *rest = (_lead_on(metric, board, table, oracle) for metric in (table.lead, *others))
    return [first, *(lead for lead in rest if lead and lead.challenger)] if first else []


def _lead_on(metric: Metric, board: Board, table: Table, oracle: bool) -> Lead | None:
    rows = (row for row in table.rows if row.system.oracle == oracle and metric.name in row.cells)
    cells = {row.system.name: row.cells[metric.name] for row in rows}
    names = sorted(cells, key=lambda name: -metric.sign * cells[name].value)
    if not names:
        return None
    first = names[0]
    pairs = Pairs(metric, [board.scoring.of(name, table.condition)[metric.name] for name in names])
    unbeaten = [name for name in names if cells[name].best]
    survivors = (name for name, beaten in zip(names, wins(pairs)[0], strict=True) if not beaten)
    rivals = [name for name in survivors if name != first and cells[first].rank]
    challenger = next(iter(rivals or names[1:]), None)
    margin = pairs.between(0, names.index(challenger)) if challenger else None
    return Lead(metric, first, cells[first], unbeaten, rivals, challenger, margin, len(names))
