"""Rewrite the tables in docs/entries.md from the published entries: `python -m scripts.entry_tables`."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "entries.md"


def _filled(marked: re.Match[str]) -> str:
    entries = sorted(ROOT.glob("leaderboard/entries/*.json*"))
    command = [sys.executable, "-m", "pytest_maskbench", "table", *entries, *marked[2].split()]
    values, *_changes = subprocess.check_output(command, encoding="utf-8").split("\n\n")
    return f"{marked[1]}{values}\n"


def with_current_tables(page: str) -> str:
    """Each table follows a comment that holds its options."""
    return re.sub(r"(<!-- maskbench table (.*) -->\n)(?:\|.*\n)*", _filled, page)


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
