"""An exported table as CSV: a row for each system and test set, with rates as fractions."""

from collections.abc import Sequence

from pytest_maskbench.board.table import Cell
from pytest_maskbench.report.escaping import Number, csv_table
from pytest_maskbench.report.exports.sheet import Panel, Parts

_KEYS = ("system", "suite", "condition", "oracle", "status")
_ESTIMATE = ("", "_ci_low", "_ci_high")
_SUFFIXES = (*_ESTIMATE, "_best_rank", "_worst_rank", "_bold", *(f"_change{part}" for part in _ESTIMATE))


def as_csv(panels: Sequence[Panel]) -> Parts:
    names = list(dict.fromkeys(metric.name for panel in panels for metric in panel.metrics))
    header = csv_table([*_KEYS, *(name + suffix for name in names for suffix in _SUFFIXES)], [])
    return [header, *(_rows(panel, names) for panel in panels)]


def _rows(panel: Panel, names: list[str]) -> dict[str, str]:
    rows = {}
    for row in panel.table.rows:
        keys = row.system.name, panel.suite, panel.table.condition, _text(row.system.oracle), row.status
        numbers = (_text(part) for name in names for part in _parts(row.cells.get(name)))
        rows[row.system.name] = csv_table([*keys, *numbers], [])
    return rows


def _parts(cell: Cell | None) -> Sequence[float | None]:
    if cell is None:
        return [None] * len(_SUFFIXES)
    change = (cell.gain.value, cell.gain.low, cell.gain.high) if cell.gain else (None, None, None)
    return cell.value, cell.low, cell.high, *(cell.rank or (None, None)), cell.best, *change


def _text(value: float | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else Number(f"{value:z.6g}")
