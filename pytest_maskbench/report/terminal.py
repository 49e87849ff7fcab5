"""Tables and sentences as text for a terminal."""

import io
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.segment import Segments
from rich.table import Table as RichTable
from rich.text import Text

from pytest_maskbench.report.escaping import terminal_text

# Only a rule under the header, in ASCII, since CI logs are not always UTF-8.
_RULED = box.Box("    \n    \n -  \n" + "    \n" * 5, ascii=True)


class Screen:
    """Collects tables and sentences. Nothing that is put on it is read as markup."""

    def __init__(self, *, colour: bool = False) -> None:
        self._text = io.StringIO()
        self._console = Console(file=self._text, force_terminal=colour, no_color=not colour)

    def line(self, text: str = "", style: str = "") -> None:
        # Left to the terminal to wrap, so that a sentence or a path can be searched for and copied whole.
        self._console.print(Text(encodable(terminal_text(text)), style), soft_wrap=True)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]], *, words: int = 1) -> None:
        """The first `words` columns hold words, and the rest numbers. A cell's second line is dimmed."""
        table = RichTable(box=_RULED, show_edge=False, pad_edge=False, padding=0)
        for index, title in enumerate(header):
            table.add_column(
                _cell(title),
                justify="left" if index < words else "right",
            )
        for row in rows:
            table.add_row(*map(_cell, row))
        # Wider than the screen if need be: a name or a number broken in two is worse than a wrapped line.
        self._console.print(
            Segments(self._console.render(table, self._console.options.update_width(1000))), crop=False
        )

    def __str__(self) -> str:
        return "\n".join(line.rstrip() for line in self._text.getvalue().splitlines())


def encodable(text: str) -> str:
    """With escapes for what the console's encoding lacks. pytest would escape all the text, newlines too."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _cell(text: str) -> Text:
    first, newline, second = encodable(terminal_text(text)).partition("\n")
    return Text.assemble(first, (newline + second, "dim"))
