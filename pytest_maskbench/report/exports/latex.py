"""An exported table as LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from pytest_maskbench.report.columns import arrow
from pytest_maskbench.report.exports.sheet import Figure, Panel, Parts, Sheet, sheets_of

_ARROWS = {"↑": r" $\uparrow$", "↓": r" $\downarrow$", "": ""}
_COMMANDS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
    # Bare, these would be read as options of the line break before them, or two hyphens as a dash.
    | {character: f"{{{character}}}" for character in "[]*-"}
)


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_COMMANDS)


def as_latex(panels: Sequence[Panel]) -> Parts:
    return [
        "% Needs \\usepackage{booktabs}\n",
        *(part for sheet in sheets_of(panels) for part in _table(sheet)),
    ]


def _table(sheet: Sheet) -> Parts:
    count = len(sheet.metrics)
    parts: Parts = [
        "\\begin{table*}\n\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n"
        f"\\caption{{{latex_text(sheet.caption)}}}\n\\begin{{tabular}}{{l{'r' * count}}}\n\\toprule\n",
        _test_sets(sheet.panels) if len(sheet.panels) > 1 else "",
        _line(["System", *(latex_text(metric.label) + _ARROWS[arrow(metric)] for metric in sheet.metrics)]),
        "\\midrule\n",
        _rows(sheet, sheet.values),
    ]
    if sheet.changes:
        title = _line([f"\\multicolumn{{{count + 1}}}{{l}}{{\\emph{{{sheet.change_title}}}}}"])
        parts += [f"\\midrule\n{title}", _rows(sheet, sheet.changes)]
    return [*parts, "\\bottomrule\n\\end{tabular}\n\\end{table*}\n"]


def _test_sets(panels: list[Panel]) -> str:
    headings, rules, first = [""], "", 2
    for panel in panels:
        width = len(panel.metrics)
        headings.append(f"\\multicolumn{{{width}}}{{c}}{{{latex_text(panel.title)}}}")
        rules += f"\\cmidrule(lr){{{first}-{first + width - 1}}}"
        first += width
    return f"{_line(headings)}{rules}\n"


def _rows(sheet: Sheet, rows: dict[str, list[Figure]]) -> dict[str, str]:
    return {name: _row(sheet.labels[name], figures) for name, figures in rows.items()}


def _row(label: str, figures: list[Figure]) -> str:
    """Intervals go on a line of their own, so that the table fits a page."""
    texts = [(_numbers(figure.text) or "--", figure.best) for figure in figures]
    values = [latex_text(label), *(f"\\textbf{{{text}}}" if best else text for text, best in texts)]
    intervals = [figure.interval and f"{{\\tiny ({_numbers(figure.interval)})}}" for figure in figures]
    return _line(values, "[-2pt]") + _line(["", *intervals], "[3pt]") if any(intervals) else _line(values)


def _numbers(text: str) -> str:
    return re.sub(r"(?<!e)-", "$-$", text).replace("%", r"\%")


def _line(cells: Iterable[str], gap: str = "") -> str:
    return f"{' & '.join(cells)} \\\\{gap}\n"
