"""Who comes first in a table, and whether the data can tell."""

from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import Difference, difference
from pytest_maskbench.board.table import Cell, Table
from pytest_maskbench.metrics.declaration import Metric


@dataclass(frozen=True)
class Lead:
    metric: Metric
    system: str
    cell: Cell
    level: list[str]
    """The other systems that nothing beats beyond noise."""
    runner_up: str | None
    margin: Difference | None
    """Over the runner-up."""
    field: int
    """How many systems have this metric."""

    @property
    def clear(self) -> bool:
        """It beats every other system beyond noise."""
        return self.runner_up is not None and self.cell.rank == (1, 1)


def lead_in(board: Board, table: Table, metric: Metric, *, oracle: bool = False) -> Lead | None:
    """Among the oracles or among the rest."""
    estimates = {
        row.system.name: estimate
        for row in table.rows
        if row.system.oracle == oracle
        if (estimate := board.scoring.of(row.system.name, table.condition).get(metric.name))
    }
    if not estimates:
        return None
    cells = {row.system.name: row.cells[metric.name] for row in table.rows if row.system.name in estimates}
    first, *others = sorted(cells, key=lambda name: -metric.sign * cells[name].value)
    level = [name for name in others if (rank := cells[name].rank) and rank[0] == 1]
    if not others:
        return Lead(metric, first, cells[first], level, None, None, 1)
    margin = difference(metric, estimates[first], estimates[others[0]])
    return Lead(metric, first, cells[first], level, others[0], margin, len(cells))
