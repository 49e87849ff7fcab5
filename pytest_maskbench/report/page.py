"""index.html: one file that needs no network, and shows its tables without JavaScript."""

import base64
import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.table import Table
from pytest_maskbench.report.badge import badges_by_system
from pytest_maskbench.report.condition_terms import terms_in
from pytest_maskbench.report.examples import Examples
from pytest_maskbench.report.headlines import headline_of
from pytest_maskbench.report.page_data import page_data
from pytest_maskbench.report.rendering import template
from pytest_maskbench.report.study_sentences import unchecked_gain_sentence
from pytest_maskbench.report.vocabulary import VOCABULARY
from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.suites.design import ALL
from pytest_maskbench.systems.system import UNPROCESSED

FINDINGS_SHOWN = 3
# Later findings quote each condition, but say what differs only for their first.
FINDINGS_IN_FULL = 100
# The files in templates/scripts/plots, in the order that the page shows them.
PLOTS = (
    "ranks",
    "agreement",
    "hit_minus_fa_against_stoi",
    "snr",
    "conditions",
    "groups",
    "channels",
    "det",
    "scores",
    "roc",
    "enrolled",
)
_KIT = (
    "dom", "data", "view", "chart", "looks", "figures", "series", "tables", "exports", "examples", "findings",
    "curves", "history",
)  # fmt: skip


def render_page(
    board: Board, evidence: Evidence, *, self_reported: bool = False, links: Sequence[tuple[str, str]] = ()
) -> str:
    """`links` are the text and address of other boards."""
    results = board.results
    examples = Examples(board, evidence)
    findings = _findings(board, examples)
    openings = {task: board.opening_tables(task)[0] for task in board.tasks}
    script = _script()
    return template("page.html").render(
        VOCABULARY,
        board=board,
        suite=results.suite,
        self_reported=self_reported,
        links=links,
        openings=openings,
        headlines={task: headline_of(board, table) for task, table in openings.items()},
        opponents_in=lambda table: _opponents(board, table),
        terms_in=terms_in,
        unchecked_gains={task: unchecked_gain_sentence(board.scoring, t) for task, t in openings.items()},
        findings=findings,
        flagged_systems=sorted({name for finding in findings for name in finding["systems"]}),
        findings_shown=FINDINGS_SHOWN,
        entries=[s for s in results.systems if results.was_run(s) and s.name != UNPROCESSED],
        examples=examples,
        badges=badges_by_system(board),
        metrics=list({m.name: m for table in board.tables for m in table.metrics}.values()),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_packed(page_data(board) | {"findings": findings, "examples": examples.data()}),
    )


def _script() -> str:
    """Each plot is a block, so that its names are its own."""
    kit = (_asset(f"scripts/{name}.js") for name in _KIT)
    plots = ("{\n" + _asset(f"scripts/plots/{name}.js") + "}" for name in PLOTS)
    return "\n".join([*kit, *plots, _asset("scripts/main.js")])


def _findings(board: Board, examples: Examples) -> list[dict[str, Any]]:
    """Each pair is written once for every condition in which it is flagged, the one to quote first."""
    macros: Any = template("finding.html").make_module(VOCABULARY | {"examples": examples})
    findings = []
    for index, finding in enumerate(board.findings):
        in_full = index < FINDINGS_IN_FULL
        flags = macros.flags(finding, in_full)
        quotes = [
            [name, macros.finding(finding.quoting(name), flags, in_full or name == finding.condition)]
            for name in dict.fromkeys([finding.condition, *finding.conditions])
        ]
        findings.append({"systems": list(finding.lead.preferences.values()), "quotes": quotes})
    return findings


def _opponents(board: Board, table: Table) -> dict[str, set[str]]:
    """For each system, those that it is flagged against: in this condition, or for the mean, in any."""
    opponents = defaultdict(set)
    for each in board.tables_of(table.task) if table.condition == ALL else [table]:
        for flag in each.disagreements:
            opponents[flag.preferred_by_a].add(flag.preferred_by_b)
            opponents[flag.preferred_by_b].add(flag.preferred_by_a)
    return dict(opponents)


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _packed(data: dict[str, Any]) -> str:
    """Deflated JSON in base64: a tenth of the size, and nothing in it can end its element."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()
