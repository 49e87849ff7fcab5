"""Users' text stays text, wherever it is shown."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

FORMULA_STARTS = tuple("=+-@\t\r'")


class Number(str):
    """A formatted number, which a spreadsheet should read as one."""


def csv_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [
            f"'{cell}" if not isinstance(cell, Number) and cell.startswith(FORMULA_STARTS) else cell
            for cell in row
        ]
        for row in (header, *rows)
    )
    return text.getvalue()


def markdown_text(text: str) -> str:
    # An underscore inside a word is already plain text, and metric names are full of them.
    escaped = re.sub(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    # GitHub links mentions and addresses even when they are escaped; a word joiner stops that.
    return re.sub(r"@|://|www\.", lambda match: match[0][0] + "&#8288;" + match[0][1:], escaped)


def markdown_row(cells: Sequence[str]) -> str:
    return (
        "| "
        + " | ".join(cell if isinstance(cell, Number) else markdown_text(cell) for cell in cells)
        + " |\n"
    )


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(map(markdown_row, (header, ["---"] * len(header), *rows)))


def terminal_text(text: str) -> str:
    """Without the control characters that could redraw the screen."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)
