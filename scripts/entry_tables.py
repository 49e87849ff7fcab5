"""Rewrite the tables in docs/entries.md from stored results: `python -m scripts.entry_tables`."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.sentences import disagreement_sentence
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.entries import read_entries

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "entries.md"


def _scores(pattern: str, *options: str) -> str:
    command = [sys.executable, "-m", "pytest_maskbench", "table", *sorted(ROOT.glob(pattern)), *options]
    values, *_changes = subprocess.check_output(command, encoding="utf-8").split("\n\n")
    return values


def _flags(folder: str) -> str:
    """For each two metrics, the pairs that they order oppositely, and the first such flag on the page."""
    findings = Board(latest_of_each(read_entries(ROOT / folder))).findings
    examples = defaultdict(dict)
    for place, finding in enumerate(findings):
        for condition, flag in finding.flags:
            metrics = f"{flag.a.metric.label} and {flag.b.metric.label}"
            examples[metrics].setdefault(place, disagreement_sentence(condition, flag))
    rows = [
        f"| {metrics} | {len(pairs)} | {pairs[min(pairs)]} |"
        for metrics, pairs in sorted(examples.items(), key=lambda each: -len(each[1]))
    ]
    speakers = sum(finding.task == "speaker" for finding in findings)
    total = f"| any | {len(findings)} | {speakers} of them are pairs of speaker models. |"
    return "\n".join(["| metrics | pairs | example |", "|---|---|---|", *rows, total])


def with_current_tables(page: str) -> str:
    """Each table follows a comment that says how it is made."""
    makers = {"maskbench table": _scores, "flags": _flags}
    marked = rf"(<!-- ({'|'.join(makers)}) (.*) -->\n)(?:\|.*\n)*"
    return re.sub(marked, lambda found: f"{found[1]}{makers[found[2]](*found[3].split())}\n", page)


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
