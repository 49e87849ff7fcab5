"""What the page's script sorts, draws and exports, as plain data."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import ndtri

from pytest_maskbench.arrays import Array
from pytest_maskbench.board.board import Board, PastRun
from pytest_maskbench.board.table import Cell, Row, Table
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.report.escaping import csv_table, markdown_text
from pytest_maskbench.report.headlines import opening_table
from pytest_maskbench.report.latex import latex_text
from pytest_maskbench.report.sentences import interval_text, number

Json = dict[str, Any]

DET_TICKS = (0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
# Rates of 0 and 1 lie infinitely far out on a normal-deviate axis.
_FURTHEST_DEVIATE = 6


def page_data(board: Board) -> Json:
    suite = board.results.suite
    signal = suite.signal
    grid = signal and Gammatone(channels=signal.channels, rate=signal.rate, low=signal.low, high=signal.high)
    return {
        "suite": _spellings(suite.name + (" (illustrative)" if suite.illustrative else "")),
        "tasks": [_task(board, task) for task in board.tasks],
        "centres": _rounded(grid.centres, 0) if grid else [],
        "detTicks": list(zip(DET_TICKS, _deviates(np.array(DET_TICKS)), strict=True)),
        "history": [
            {"system": system, "runs": [_past_run(board, run) for run in runs]}
            for system, runs in board.history.items()
        ],
        "metrics": [_metric(metric) for metric in board.results.metrics.values()],
    }


def is_lead_column(metric: Metric) -> bool:
    return metric.headline or metric.name == "gamma"


def columns_of(table: Table) -> list[Metric]:
    """The lead metric, the other lead columns, and then those shown on demand."""
    return sorted(table.metrics, key=lambda metric: (metric != table.lead, not is_lead_column(metric)))


def _spellings(text: str) -> Json:
    """The script joins cells into files, but escapes nothing itself."""
    return {
        "text": text,
        "csv": csv_table([text], []).removesuffix("\n"),
        "markdown": markdown_text(text),
        "latex": latex_text(text),
    }


def _metric(metric: Metric) -> Json:
    return {
        "name": metric.name,
        "label": _spellings(metric.label),
        "sign": metric.sign,
        "headline": metric.headline,
        "lead": is_lead_column(metric),
    }


def _task(board: Board, task: Task) -> Json:
    return {
        "name": task,
        "opening": opening_table(board, task).condition,
        "conditions": [condition.model_dump() for condition in board.results.suite.conditions[task]],
        "tables": [_table(board, table) for table in board.tables if table.task == task],
    }


def _table(board: Board, table: Table) -> Json:
    columns = columns_of(table)
    return {
        "condition": _spellings(table.condition),
        "lead": table.lead and table.lead.name,
        "columns": [metric.name for metric in columns],
        "rows": [
            {
                "name": _spellings(row.system.name),
                "oracle": row.system.oracle,
                "status": row.status,
                "cells": [_cell(metric, row.cells.get(metric.name)) for metric in columns],
                "channels": _channels(board, table, row),
                "details": _details(board, table, row),
            }
            for row in table.rows
        ],
        "agreement": [
            [[a, b, round(tau, 2)] for (a, b), tau in table.agreement(oracle=oracle).items()]
            for oracle in (False, True)
        ],
    }


def _cell(metric: Metric, cell: Cell | None) -> list[Any] | None:
    """A list, since there can be 30,000 of them. `cellFrom` in data.js names the fields."""
    if cell is None:
        return None
    gain = cell.gain and [number(metric, cell.gain.value, signed=True), interval_text(metric, cell.gain)]
    values = (None if value is None else float(f"{value:.7g}") for value in (cell.value, cell.low, cell.high))
    return [
        *values,
        number(metric, cell.value),
        interval_text(metric, cell),
        cell.rank,
        gain,
    ]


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


def _past_run(board: Board, run: PastRun) -> Json:
    provenance, metrics = run.provenance, board.results.metrics
    day = (provenance.committed or provenance.started)[:10]
    return {
        "label": provenance.commit[:7] + "*" * provenance.dirty if provenance.commit else day,
        "day": day,
        "cells": [[name, _cell(metrics[name], cell)] for name, cell in run.cells.items()],
    }


def _deviates(rates: Array) -> list[float | None]:
    return _rounded(ndtri(rates).clip(-_FURTHEST_DEVIATE, _FURTHEST_DEVIATE), 3)


def _rounded(values: Array, decimals: int) -> list[float | None]:
    rounded: Iterable[float] = np.round(values.astype(float), decimals).tolist()
    return [None if value != value else value for value in rounded]
