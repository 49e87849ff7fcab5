"""The columns of a table, gathered batch by batch into arrays: text as codes, numbers as floats."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from pytest_maskbench.arrays import in_use

# Python would read 1_2, a likely id, as 12.
_NUMBER_SPELLINGS = str.maketrans({",": ".", "\N{MINUS SIGN}": "-", "%": " ", '"': " ", "_": "?"})
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_EMPTY = "is empty. Fill it in, or remove the row"
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class CellError(Exception):
    """What is wrong with the cell in a row. The table adds the file and the line."""

    def __init__(self, row: int, cell: str, problem: str) -> None:
        self.row, self.cell, self.problem = row, cell, problem


def tidy(cell: str) -> str:
    """Without the padding, or the quotes that files keep between spaces or tabs."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if '"' in cell and _QUOTED.fullmatch(cell) else cell


def number(cell: str) -> float | None:
    """A number with either decimal mark, or None."""
    try:
        return float(cell.translate(_NUMBER_SPELLINGS))
    except ValueError:
        return None


class Vocabulary:
    """Distinct cells. Columns that hold the same ids share one, and each id is spelled and sorted once."""

    def __init__(self, spelling: Callable[[str], str] = str) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._spelling, self._spelled = spelling, list[str]()

    def numbers(self, cells: Sequence[str]) -> "array[int]":
        return array("i", list(map(self._numbers.__getitem__, cells)))

    def in_order(self) -> tuple[NDArray[np.object_], NDArray[np.intp]]:
        """The sorted values, and each number's place among them."""
        if new := list(islice(self._numbers, len(self._spelled), None)):
            self._spelled += map(self._spelling, map(tidy, new))
            self._in_order = np.unique(np.array(self._spelled, object), return_inverse=True)
        return self._in_order


class TextColumn:
    """Cells stay text, so `007` and `NA` are ids like any other. Each distinct one is held once."""

    values: list[str]  # sorted and distinct
    codes: NDArray[np.int32]  # each row's place in `values`

    def __init__(
        self, spelling: Callable[[str], str] | Vocabulary = str, *, may_be_empty: bool = False
    ) -> None:
        self._vocabulary = Vocabulary(spelling) if callable(spelling) else spelling
        self._may_be_empty, self._rows = may_be_empty, array("i")

    def add(self, cells: Sequence[str]) -> None:
        self._rows += self._vocabulary.numbers(cells)

    def finish(self) -> None:
        values, places = self._vocabulary.in_order()
        self.values, self.codes = in_use(values, places[np.asarray(self._rows)])
        del self._vocabulary, self._rows
        if not self.values[0] and not self._may_be_empty:
            raise CellError(int(self.codes.argmin()), "", _EMPTY)

    def __getitem__(self, row: int) -> str:
        return self.values[self.codes[row]]


class NumberColumn:
    """Finite numbers, all with the same decimal mark."""

    values: NDArray[np.float64]

    def __init__(self, *, comma_is_decimal: bool) -> None:
        self._comma_is_decimal = comma_is_decimal
        self._numbers = array("d")
        self._first_with: dict[str, tuple[int, str]] = {}
        self._percentages = 0

    def add(self, cells: Sequence[str]) -> None:
        done, text = len(self._numbers), "\0".join(cells)
        for mark in ".,%":
            if mark in text and mark not in self._first_with:
                self._first_with[mark] = next((row, c) for row, c in enumerate(cells, done) if mark in c)
        self._percentages += text.count("%")
        if "," in text and not self._comma_is_decimal:
            self._comma_is_decimal = any("," in c and not _MAY_BE_THOUSANDS.fullmatch(tidy(c)) for c in cells)
        try:
            values = list(map(float, text.translate(_NUMBER_SPELLINGS).split("\0")))
        except ValueError:
            values = []
        if len(values) != len(cells) or not all(map(math.isfinite, values)):
            row = next(row for row, x in enumerate(map(number, cells)) if x is None or not math.isfinite(x))
            problem = "is not a finite number. Correct it" if cells[row].strip() else _EMPTY
            raise CellError(done + row, cells[row].strip(), problem)
        self._numbers.fromlist(values)

    def finish(self) -> None:
        self.values = np.asarray(self._numbers)
        if comma := self._first_with.get(","):
            if point := self._first_with.get("."):
                problem = f"has a comma, but {point[1]!r} has a point. Use one decimal mark, and no other"
                raise CellError(*comma, problem)
            if not self._comma_is_decimal:
                raise CellError(*comma, "may have a decimal comma or a thousands mark. Use a decimal point")
        if 0 < self._percentages < len(self.values):
            raise CellError(*self._first_with["%"], "is a percentage, but others are not. Use one unit")
