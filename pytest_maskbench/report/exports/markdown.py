"""An exported table as Markdown."""

from collections.abc import Sequence

from pytest_maskbench.report.columns import arrow
from pytest_maskbench.report.escaping import Number, markdown_row, markdown_table, markdown_text
from pytest_maskbench.report.exports.sheet import Figure, Panel, Parts, Sheet, sheets_of


def as_markdown(panels: Sequence[Panel]) -> Parts:
    parts: Parts = []
    for sheet in sheets_of(panels):
        several = len(sheet.panels) > 1
        headings = [
            f"{panel.title}: " * several + f"{metric.label} {arrow(metric)}"
            for panel in sheet.panels
            for metric in panel.metrics
        ]
        for title, rows in (("System", sheet.values), (sheet.change_title, sheet.changes)):
            if rows:
                parts += [markdown_table([title, *headings], []), _rows(sheet, rows), "\n"]
        parts += [markdown_text(sheet.caption) + "\n", "\n"]
    return parts[:-1]


def _rows(sheet: Sheet, rows: dict[str, list[Figure]]) -> dict[str, str]:
    return {name: markdown_row([sheet.labels[name], *map(_cell, row)]) for name, row in rows.items()}


def _cell(figure: Figure) -> Number:
    text = f"**{figure.text}**" if figure.best else figure.text or "\N{EN DASH}"
    return Number(f"{text} ({figure.interval})" if figure.interval else text)
