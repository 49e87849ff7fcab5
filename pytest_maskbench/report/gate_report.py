"""Gates and baseline comparisons, for a terminal and as Markdown for a pull request."""

import os
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.errors import DataError
from pytest_maskbench.gates.baseline import Comparison
from pytest_maskbench.gates.change import Change
from pytest_maskbench.gates.judging import GateReport
from pytest_maskbench.report.escaping import Number, markdown_table, markdown_text
from pytest_maskbench.report.sentences import finding_sentence, number
from pytest_maskbench.report.terminal import Screen
from pytest_maskbench.suites.design import ALL

_HEADER = ("system", "condition", "metric", "verdict", "baseline", "new", "change", "tolerance")
# GitHub cuts a step summary at 1 MiB, and a comment at 65,536 characters.
MOST_LINES = 100


def _rows(comparison: Comparison) -> list[list[str]]:
    """Every regression; then the means, or every condition of a system whose mean was not compared."""
    averaged = {change.system for change in comparison.changes if change.condition == ALL}
    shown = [
        c for c in comparison.changes if c.is_regression or c.condition == ALL or c.system not in averaged
    ]
    return [_row(change) for change in sorted(shown, key=lambda change: not change.is_regression)]


def _row(change: Change) -> list[str]:
    metric = change.metric
    verdicts = {
        "WORSE": change.is_regression,
        "noise": change.is_within_noise,
        "better": change.is_improvement,
    }
    verdict = next((word for word, holds in verdicts.items() if holds), "ok")
    numbers = (
        number(metric, change.before),
        number(metric, change.after),
        number(metric, change.after - change.before, signed=True),
        f"{change.tolerance:g}",
    )
    return [change.system, change.condition, metric.name, verdict, *map(Number, numbers)]


def show_gates(screen: Screen, gate_report: GateReport) -> None:
    if gate_report.comparison and gate_report.comparison.changes:
        screen.line("Against the baseline", "bold")
        rows = [
            [f"{r[0]}\n{r[1]}", *r[2:4], f"{r[5]}\nwas {r[4]}", f"{r[6]}\n{r[7]}"]
            for r in _rows(gate_report.comparison)
        ]
        screen.table(["system\ncondition", "metric", "verdict", "new", "change\ntolerance"], rows, words=3)
    for note in gate_report.comparison.notes if gate_report.comparison else ():
        screen.line(note, "yellow")
    for outcome in gate_report.outcomes:
        lines = outcome.message.splitlines()
        # The table has every loss. An outcome's last lines may be remarks that it lacks.
        if len(lines) > 7 and outcome.name.startswith("baseline"):
            lines = [*lines[:4], "...", *lines[-2:]]
        for line in lines:
            screen.line(
                f"{'pass' if outcome.passed else 'FAIL'}  {line}", "green" if outcome.passed else "red"
            )
    if gate_report.outcomes:
        screen.line()


def failures(board: Board) -> list[str]:
    return [f"{r.system}[{r.condition}]: {r.reason}" for r in board.results.with_status("failed")]


def gates_markdown(board: Board, gate_report: GateReport) -> str:
    failed = failures(board)
    verdict = (
        "failed" if failed or not gate_report.passed else "passed" if gate_report.outcomes else "no gates"
    )
    lines = [
        f"- {'Passed' if outcome.passed else '**Failed**'}: {markdown_text(line)}"
        for outcome in sorted(gate_report.outcomes, key=lambda outcome: outcome.passed)
        for line in outcome.message.splitlines()
    ]
    lines = [f"- **Failed**: {markdown_text(line)}" for line in failed] + lines
    parts = [f"## maskbench on {markdown_text(board.results.suite.name)}: {verdict}", _listed(lines)]
    notes = list(board.notes)
    if comparison := gate_report.comparison:
        rows = _rows(comparison)
        parts += [markdown_table(_HEADER, rows[:MOST_LINES]).rstrip()] if rows else []
        parts += [f"And {len(rows) - MOST_LINES} more rows."] if len(rows) > MOST_LINES else []
        notes += comparison.notes
    if board.findings:
        findings = [f"- {markdown_text(finding_sentence(finding))}" for finding in board.findings]
        parts += ["### Where the metrics disagree", _listed(findings)]
    return "\n\n".join(filter(None, [*parts, *map(markdown_text, notes)])) + "\n"


def _listed(lines: list[str]) -> str:
    more = [f"- And {len(lines) - MOST_LINES} more."] if len(lines) > MOST_LINES else []
    return "\n".join(lines[:MOST_LINES] + more)


def append_step_summary(board: Board, gate_report: GateReport) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(f"\n{gates_markdown(board, gate_report)}")
        except OSError as error:
            raise DataError(f"Cannot write GITHUB_STEP_SUMMARY, {path}: {error.strerror}.") from None
