"""index.html: one file that needs no network, and shows its tables without JavaScript."""

import base64
import hashlib
import json
import re
import zlib
from collections import defaultdict
from importlib.resources import files
from typing import Any

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.findings import Finding
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report import sentences
from pytest_maskbench.report.badge import badges_by_system
from pytest_maskbench.report.examples import examples_of
from pytest_maskbench.report.headlines import headline_of, leaders_text, opening_table
from pytest_maskbench.report.page_data import columns_of, is_lead_column, page_data
from pytest_maskbench.report.rendering import template
from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.suites.design import ALL
from pytest_maskbench.systems.system import UNPROCESSED

FINDINGS_SHOWN = 3
# Later findings name their conditions, but quote only their first flag.
FINDINGS_IN_FULL = 300
# One script, in this order.
_SCRIPTS = (
    "dom", "data", "view", "chart", "figures", "tables", "exports", "findings",
    "rank_plots", "mask_plots", "speaker_plots", "examples", "history", "main",
)  # fmt: skip


def render_page(board: Board, evidence: Evidence, *, self_reported: bool = False) -> str:
    results = board.results
    examples = examples_of(board, evidence)
    words = _words(board)
    heard = {output["system"] for output in examples["outputs"]} if examples else set()
    macros: Any = template("finding.html").make_module(words | {"heard": heard})
    findings = [
        _finding(finding, macros.finding(finding, index < FINDINGS_IN_FULL))
        for index, finding in enumerate(board.findings)
    ]
    openings = {task: opening_table(board, task) for task in board.tasks}
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    return template("page.html").render(
        words,
        board=board,
        suite=results.suite,
        self_reported=self_reported,
        openings=openings,
        headlines={task: headline_of(board, table) for task, table in openings.items()},
        findings=findings,
        flagged_systems=sorted({name for finding in findings for name in finding["systems"]}),
        findings_shown=FINDINGS_SHOWN,
        comparable=board.tested_for_disagreement,
        entries=[s for s in results.systems if results.was_run(s) and s.name != UNPROCESSED],
        examples=examples,
        badges=badges_by_system(board),
        metrics=list({m.name: m for table in board.tables for m in table.metrics}.values()),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_packed(page_data(board) | {"findings": findings, "examples": examples}),
    )


def _words(board: Board) -> dict[str, Any]:
    """What every template can call."""

    def number(metric: Metric, value: float, *, signed: bool = False) -> str:
        return _with_minus(sentences.number(metric, value, signed=signed))

    def condition_title(table: Table) -> str:
        count = len(board.results.suite.condition_names(table.task))
        if table.condition != ALL:
            return table.condition
        return (
            f"Mean of {count} conditions"
            if count > 1
            else "All trials"
            if table.task == "speaker"
            else "Mean"
        )

    return {
        "ALL": ALL,
        "UNPROCESSED": UNPROCESSED,
        "titles": sentences.TASK_TITLES,
        "sentences": sentences,
        "number": number,
        "interval": lambda metric, cell: _with_minus(sentences.interval_text(metric, cell)),
        "counted": lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        "condition_title": condition_title,
        "leaders_text": leaders_text,
        "columns_of": columns_of,
        "extra_columns": lambda t: {m.name for m in t.metrics if m != t.lead and not is_lead_column(m)},
        "cells_of": lambda tables: (cell for t in tables for row in t.rows for cell in row.cells.values()),
        "opponents_in": _opponents,
    }


def _with_minus(text: str) -> str:
    return re.sub(r"(?<!e)-", "\N{MINUS SIGN}", text) if "-" in text else text


def _finding(finding: Finding, html: str) -> dict[str, Any]:
    systems = [finding.lead.preferred_by_a, finding.lead.preferred_by_b]
    return {"systems": systems, "conditions": finding.conditions, "html": html}


def _opponents(table: Table) -> dict[str, set[str]]:
    """For each system, those that it is flagged against in this table."""
    opponents = defaultdict(set)
    for flag in table.disagreements:
        opponents[flag.preferred_by_a].add(flag.preferred_by_b)
        opponents[flag.preferred_by_b].add(flag.preferred_by_a)
    return dict(opponents)


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _packed(data: dict[str, Any]) -> str:
    """Deflated JSON in base64: a tenth of the size, and nothing in it can end its element."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()
