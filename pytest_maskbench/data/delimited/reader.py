"""The one place that reads delimited text, as people and spreadsheets save it.

The first rows settle the separator and where the data begin. The rest streams through in batches.
"""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from pytest_maskbench.data.delimited.columns import CellError, NumberColumn, TextColumn, tidy
from pytest_maskbench.data.delimited.text import open_text
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few, quoted

# The least likely to occur inside a cell comes first. A space stands for any run of spaces and tabs,
# and a star for those and for the one that ESPnet puts between a trial's ids.
SEPARATORS = ("\t", ";", "|", ",", " ", "*")
HEAD_LINES = 200
MAX_LINE_CHARACTERS = 100_000

# Few enough rows to be freed before they wake the garbage collector.
_BATCH_ROWS = 256

Aliases = Mapping[str, Sequence[str]]


class Line(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class DelimitedFile:
    """Where a file's data are, and which column holds each role."""

    path: Path
    separator: str
    skipped_lines: int
    width: int
    places: dict[str, int]
    header: Sequence[str] = ()
    lines: Sequence[int] = field(default=(), repr=False)  # of each row, once read

    def numbers(self) -> NumberColumn:
        """An empty column for this table's numbers. Semicolons are what decimal commas come with."""
        return NumberColumn(comma_is_decimal=self.separator == ";")

    def read(self, columns: Mapping[str, TextColumn | NumberColumn]) -> None:
        """Fill the column of each role."""
        self.lines = lines = array("I")
        try:
            with open_text(self.path) as file:
                for cells in self._batches(islice(file, self.skipped_lines, None), lines):
                    for role, column in columns.items():
                        column.add(cells[self.places[role]])
            if not lines:
                raise DataError(f"{self.path} has no rows below its header.")
            for role, column in columns.items():  # noqa: B007 (the error below names the role)
                column.finish()
        except CellError as error:
            subject = f"{role} {quoted(error.cell)}" if error.cell else role
            raise self.error(error.row, f"the {subject} {error.problem}.") from None

    def error(self, row: int, problem: str) -> DataError:
        """An error that points to a row's line."""
        return DataError(f"{self.path}, line {self.lines[row]}: {problem}")

    def _batches(self, text: Iterable[str], lines: "array[int]") -> Iterator[list[tuple[str, ...]]]:
        """The columns of the rows that are not empty. Their line numbers go to `lines`."""
        numbered = _split(text, self.separator, self.skipped_lines, self)
        while batch := dict(islice(numbered, _BATCH_ROWS)):
            columns = list(zip(*batch.values(), strict=False))
            if set(map(len, batch.values())) != {self.width} or not all(map(str.strip, columns[0])):
                batch = {line: self._padded(line, cells) for line, cells in batch.items() if _trimmed(cells)}
                columns = list(zip(*batch.values(), strict=True))
            lines.fromlist(list(batch))
            if batch:
                yield columns

    def _padded(self, line: int, cells: list[str]) -> list[str]:
        # Between spaces an empty cell leaves no trace, so a short row may have lost any of its cells.
        # Between tabs, one that begins or ends inside quotation marks is part of a broken row.
        is_broken = self.separator == "\t" and (cells[0].count('"') % 2 or cells[-1].count('"') % 2)
        if len(cells) > self.width or (len(cells) < self.width and (self.separator in " *" or is_broken)):
            raise DataError(
                f"{self.path}, line {line}: {quoted(self.separator.join(cells))} has {len(cells)} cells, "
                f"expected {self.width}. Look in its cells for a stray {self.separator!r} or line break."
            )
        return cells + [""] * (self.width - len(cells))


class Head:
    """A file's first rows that are not empty, split by each separator in turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_text(path) as file:
            text = list(islice(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), HEAD_LINES))
        if any("\0" in line or len(line) == MAX_LINE_CHARACTERS for line in text):
            raise DataError(f'{path} is not a table in UTF-8 text. Save it as "CSV UTF-8".')
        self.first_line = next(filter(None, map(str.strip, text)), "")
        if not self.first_line:
            raise DataError(f"{path} is empty, or begins with {HEAD_LINES} empty lines.")
        self.rows = {separator: list(self._rows(text, separator)) for separator in SEPARATORS}

    def under_header(self, required: Aliases, optional: Aliases) -> DelimitedFile | None:
        """The table below the first row that names every required role. Rows above it are a title."""
        roles = {**required, **optional}
        for separator, rows in self.rows.items():
            for index, row in enumerate(rows):
                named = named_columns(row.cells, roles)
                below = rows[index + 1 :]
                # A title in plain words may mention the columns too.
                is_prose = separator in " *" and below and all(len(r.cells) != len(row.cells) for r in below)
                if named.keys() >= required.keys() and not is_prose:
                    places = {role: self._only(role, columns, row) for role, columns in named.items()}
                    self._check_title(rows[:index], below, [places[role] for role in required])
                    return DelimitedFile(self.path, separator, row.line, len(row.cells), places, row.cells)
        return None

    def _check_title(self, above: list[Line], below: list[Line], columns: list[int]) -> None:
        """Sorting or joining files moves a header down, and the rows above it are then no title."""

        def outline(row: Line) -> tuple[str, ...]:
            cells = (cell for column, cell in enumerate(row.cells) if column in columns)
            return tuple(re.sub(r"-?\d+", "0", re.sub(r"[^\W\d]+", "a", cell)) for cell in cells)

        outlines = {outline(row) for row in below if len(row.cells) > max(columns)}
        for row in above:
            if outline(row) in outlines:
                raise DataError(
                    f"{self.path}, line {row.line}: this row looks like data, but is above the header. "
                    "Move the header to the top."
                )

    def _only(self, role: str, columns: list[int], header: Line) -> int:
        if len(columns) > 1:
            names = first_few((quoted(header.cells[column]) for column in columns), 5, " and ")
            raise DataError(
                f"{self.path}, line {header.line}: {names} could each be the {role}. Rename all but one."
            )
        return columns[0]

    def _rows(self, text: list[str], separator: str) -> Iterator[Line]:
        for line, cells in _split(text, separator, 0):
            if cells := _trimmed(cells):
                yield Line(line, [tidy(cell) for cell in cells])


def read_table(path: Path, required: Aliases, optional: Aliases | None = None) -> DelimitedFile:
    """A table whose header names its columns. Each role is known by its own name, or by an alias."""
    head = Head(path)
    if table := head.under_header(required, optional or {}):
        return table
    raise DataError(
        f"{path} needs a header with the columns {', '.join(required)}. It begins {quoted(head.first_line)}."
    )


def named_columns(header: Sequence[str], roles: Aliases) -> dict[str, list[int]]:
    """The columns that a header gives to each role. The role's own name goes before its aliases."""
    names = [plain_name(cell) for cell in header]
    found = {}
    for role, aliases in roles.items():
        accepted = {role} if role in names else set(aliases)
        if columns := [column for column, name in enumerate(names) if name in accepted]:
            found[role] = columns
    return found


def plain_name(cell: str) -> str:
    """`Speaker ID` and `speaker_id` are both `speakerid`; `Score (%)` is `score`."""
    return re.sub(r"\(%\)|[\W_]", "", cell.casefold())


def _split(
    text: Iterable[str], separator: str, above: int, table: DelimitedFile | None = None
) -> Iterator[tuple[int, list[str]]]:
    if separator == "*":
        text = (line.replace("*", " ", 1) for line in text)
    if separator in "* \t":
        # Here a quotation mark may be plain text, as in Common Voice, so it never joins cells or lines.
        return enumerate(map(str.split, text, repeat("\t" if separator == "\t" else None)), above + 1)
    return _split_with_quotes(text, separator, above, table)


def _split_with_quotes(
    text: Iterable[str], separator: str, above: int, table: DelimitedFile | None
) -> Iterator[tuple[int, list[str]]]:
    """Faults are refused only in a `table`: until then, the separator may be the wrong one."""
    reader, done = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=bool(table)), 0
    try:
        for cells in reader:
            joined = [cell for cell in cells if "\n" in cell] if reader.line_num > done + 1 else ()
            if joined and table and max(cell.count(separator) for cell in joined) >= min(2, table.width - 1):
                raise csv.Error(f"the rows down to line {above + reader.line_num} would be one cell")
            yield above + (done := reader.line_num), cells
    except csv.Error as error:
        if table:
            raise DataError(
                f"{table.path}, line {above + done + 1}: the quotation marks do not pair up ({error}). "
                "Put the whole cell in quotation marks, on one line, and double those inside it."
            ) from None


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
