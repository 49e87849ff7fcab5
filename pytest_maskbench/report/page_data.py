"""What the page's script sorts, draws and exports, as plain data."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import ndtri

from pytest_maskbench.arrays import Array
from pytest_maskbench.board.board import Board, PastRun
from pytest_maskbench.board.groups import GroupTable
from pytest_maskbench.board.table import Cell, Row, Table
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.report.columns import Written, written_column, written_columns
from pytest_maskbench.report.exports import WRITERS
from pytest_maskbench.report.exports.sheet import Panel
from pytest_maskbench.report.notation import Notation
from pytest_maskbench.report.sentences import (
    counted,
    fewer_conditions,
    reversal_sentence,
    suite_title,
    table_title,
)
from pytest_maskbench.report.vocabulary import typeset

Json = dict[str, Any]

DET_TICKS = (0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
# Rates of 0 and 1 lie infinitely far out on a normal-deviate axis.
_FURTHEST_DEVIATE = 6
_MOST_REVERSALS = 5


def page_data(board: Board) -> Json:
    suite = board.results.suite
    signal = suite.signal
    grid = signal and Gammatone(channels=signal.channels, rate=signal.rate, low=signal.low, high=signal.high)
    return {
        "suite": suite_title(suite),
        "tasks": [_task(board, task) for task in board.tasks],
        "centres": _rounded(grid.centres, 0) if grid else [],
        "detTicks": list(zip(DET_TICKS, _deviates(np.array(DET_TICKS)), strict=True)),
        "history": [_history(board, system, runs) for system, runs in board.history.items()],
        "metrics": [_metric(metric) for metric in board.results.metrics.values()],
    }


def _metric(metric: Metric) -> Json:
    return {
        "name": metric.name,
        "label": metric.label,
        "axis": metric.label + " (%)" * Notation.of(metric, []).percent + " (dB)" * (metric.unit == "dB"),
        "sign": metric.sign,
        "headline": metric.headline,
    }


def _task(board: Board, task: Task) -> Json:
    conditions = board.results.suite.conditions[task]
    return {
        "name": task,
        "opening": board.opening_tables(task)[0].condition,
        "conditions": [{"name": each.name, "noise": each.noise, "snr": each.snr_db} for each in conditions],
        "tables": [_table(board, table) for table in board.tables_of(task)],
    }


def _table(board: Board, table: Table) -> Json:
    written = written_columns(table)
    return {
        "condition": table.condition,
        "title": table_title(board, table),
        "fewer": [[metric.name, fewer_conditions(board, table, metric)] for metric in table.columns],
        "lead": table.lead and table.lead.name,
        "columns": [metric.name for metric in table.columns],
        "defaults": [metric.name for metric in table.default_columns],
        "rows": [
            {
                "name": row.system.name,
                "oracle": row.system.oracle,
                "cells": [
                    _cell(metric, row.cells[metric.name], written[metric.name][row.system.name])
                    for metric in table.columns
                    if metric.name in row.cells
                ],
                "channels": _channels(board, table, row),
                "details": _details(board, table, row),
            }
            for row in table.rows
        ],
        "agreement": [
            [
                [*pair, round(each.tau, 2), each.systems]
                for pair, each in table.agreement(oracle=oracle).items()
            ]
            for oracle in (False, True)
        ],
        "groups": [
            _groups(each)
            for each in board.groups
            if (each.task, each.condition) == (table.task, table.condition)
        ],
        "exports": [
            _exports(Panel(board, table, each, written)) for each in (table.default_columns, table.columns)
        ],
    }


def _groups(table: GroupTable) -> Json:
    cells: dict[str, dict[str, list[Any]]] = {group.name: defaultdict(list) for group in table.groups}
    for metric in table.metrics:
        column = {
            (group.name, system): own[metric.name]
            for group in table.groups
            for system, own in group.cells.items()
            if metric.name in own
        }
        for (name, system), written in written_column(metric, column).items():
            cells[name][system].append(_cell(metric, column[name, system], written))
    reversals = [reversal_sentence(table.condition, flag) for flag in table.reversals[:_MOST_REVERSALS]]
    if more := len(table.reversals) - len(reversals):
        reversals.append(f"And {counted(more, 'more reversal')}.")
    return {
        "attribute": table.attribute,
        "columns": [metric.name for metric in table.metrics],
        "groups": [
            {
                "name": group.name,
                "label": f"{group.name} ({counted(group.speakers, 'speaker')})"
                if group.speakers > 1
                else group.name,
                "note": group.note,
                "cells": list(cells[group.name].items()),
            }
            for group in table.groups
        ],
        "reversals": reversals,
    }


def _exports(panel: Panel) -> Json:
    """As pairs, since a system may bear a name that means something to a JavaScript object."""
    return {
        kind: [part if isinstance(part, str) else list(part.items()) for part in write([panel])]
        for kind, write in WRITERS.items()
    }


def _cell(metric: Metric, cell: Cell, written: Written) -> list[Any]:
    """A list, since there can be 30,000 of them. `cellsFrom` in data.js names the fields."""
    scale = Notation.of(metric, []).scale
    values = (None if v is None else float(f"{scale * v:.7g}") for v in (cell.value, cell.low, cell.high))
    texts = written.value, written.interval, written.rank, written.gain, written.gain_interval
    return [metric.name, *values, cell.rank, cell.best, *map(typeset, texts)]


def _channels(board: Board, table: Table, row: Row) -> list[list[float | None]] | None:
    measured = table.task == "mask" and row.cells
    rates = board.errors_by_channel(row.system.name, table.condition) if measured else None
    return [_rounded(each, 3) for each in rates] if rates else None


def _details(board: Board, table: Table, row: Row) -> Json | None:
    real = table.condition in board.results.suite.condition_names("speaker")
    measured = table.task == "speaker" and real and row.cells
    details = board.speaker_details(row.system.name, table.condition) if measured else None
    if details is None:
        return None
    return {
        "roc": [_rounded(rates, 4) for rates in (details.false_alarm, 1 - details.miss)],
        "det": [_deviates(rates) for rates in (details.false_alarm, details.miss)],
        "points": [
            {
                "label": point.label,
                "miss": point.miss,
                "falseAlarm": point.false_alarm,
                "threshold": point.threshold if np.isfinite(point.threshold) else None,
                "det": _deviates(np.array([point.false_alarm, point.miss])),
            }
            for point in details.points
        ],
        "inverted": bool(details.looks_inverted),
        "edges": details.bin_edges.tolist(),
        "targets": details.target_counts.tolist(),
        "nontargets": details.nontarget_counts.tolist(),
        "enrolled": details.enrolled.tolist(),
        "accuracy": _rounded(details.accuracy, 4),
    }


def _history(board: Board, system: str, runs: list[PastRun]) -> Json:
    cells: list[list[Any]] = [[] for _ in runs]
    for name, metric in board.results.metrics.items():
        column = {index: run.cells[name] for index, run in enumerate(runs) if name in run.cells}
        for index, written in written_column(metric, column).items():
            cells[index].append(_cell(metric, column[index], written))
    task = board.scoring.systems[system].task
    return {
        "system": system,
        "defaults": [metric.name for metric in board.opening_tables(task)[0].default_columns],
        "runs": [_commit(run) | {"cells": own} for run, own in zip(runs, cells, strict=True)],
    }


def _commit(run: PastRun) -> Json:
    provenance = run.provenance
    day = (provenance.committed or provenance.started)[:10]
    return {"label": provenance.commit[:7] + "*" * provenance.dirty if provenance.commit else day, "day": day}


def _deviates(rates: Array) -> list[float | None]:
    return _rounded(ndtri(rates).clip(-_FURTHEST_DEVIATE, _FURTHEST_DEVIATE), 3)


def _rounded(values: Array, decimals: int) -> list[float | None]:
    rounded: Iterable[float] = np.round(values.astype(float), decimals).tolist()
    return [None if value != value else value for value in rounded]
