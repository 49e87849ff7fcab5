"""Rewrite the table in docs/metrics.md from the metrics' declarations."""

import re
from pathlib import Path

from pytest_maskbench.metrics.registry import CATALOG

PAGE = Path(__file__).parents[1] / "docs" / "metrics.md"


def with_current_table(page: str) -> str:
    lines = ["| metric | better | tolerance | meaning |", "|---|---|---|---|"]
    for metric in CATALOG.values():
        name = f"**`{metric.name}`**" if metric.headline else f"`{metric.name}`"
        better = metric.direction if metric.sign else ""
        tolerance = f"{metric.tolerance:g}" if metric.headline or metric.gated else ""
        lines.append(f"| {name} | {better} | {tolerance} | {metric.meaning} |")
    return re.sub(r"(?<=-->\n).*(?=\n<!-- End)", "\n".join(lines), page, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
