"""The first rows of a key or a score file: what their columns hold, and where the trials begin."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from pytest_maskbench.data.delimited.columns import number
from pytest_maskbench.data.delimited.reader import DelimitedFile, Head, Line
from pytest_maskbench.data.delimited.text import portable

SPOOF = "spoof"
# Each pair gives the words for a target trial and for a non-target one.
_VOCABULARIES = (
    ({"1", "1.0", "+1"}, {"0", "0.0", "-1", "-1.0"}),
    ({"target", "tgt", "genuine"}, {"nontarget", "non-target", "imp", "impostor", "imposter", SPOOF}),
    ({"true", "yes"}, {"false", "no"}),
    ({"same"}, {"different"}),
)
LABELS = {word: word in targets for targets, others in _VOCABULARIES for word in targets | others}
# What ids have and the names of columns lack: a folder, a suffix, or digits other than a last one.
_ID_LIKE = re.compile(r"\w/\w|\w\.\w{3,4}$|\d.")
_ROLE_WORDS = re.compile("enrol|model|test|probe|segment|utt|file|path", re.IGNORECASE)

Places = dict[str, int]


@dataclass(frozen=True)
class Body:
    """The first rows, split by the separator that makes a table of them."""

    head: Head
    separator: str
    width: int

    @property
    def rows(self) -> list[Line]:
        return self.head.rows[self.separator]

    @cached_property
    def trials(self) -> list[Line]:
        """The rows of full width, from the first that has a number or a label and is no header."""
        full = [row for row in self.rows if len(row.cells) == self.width]
        rows = list(dropwhile(lambda row: not any(map(is_value, row.cells)), full)) or full
        return rows[1:] if len(rows) > 1 and _is_header(rows[0], rows[1:]) else rows

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.trials]

    def mostly(self, test: Callable[[str], object]) -> set[int]:
        """The columns that pass a test but for a few cells, which reading will then point to."""
        passes = {column: [bool(test(cell)) for cell in self.cells(column)] for column in range(self.width)}
        return {column for column, passed in passes.items() if 2 * sum(passed) >= len(passed)}


def below_title(body: Body, places: Places) -> DelimitedFile:
    """The table from its first trial on. A damaged trial is not passed over as if it were a title."""
    tests = {"label": is_label, "score": is_number}
    id_columns = places["enrol"], places["test"]

    def is_trial(row: Line) -> bool:
        is_full = len(row.cells) == body.width
        is_sound = is_full and all(tests[role](row.cells[at]) for role, at in places.items() if role in tests)
        if is_sound and row in body.trials:
            return True
        if is_full and not is_sound and all(_ID_LIKE.search(row.cells[at]) for at in id_columns):
            return True
        forms = {id_form(other.cells[at]) for other in body.trials if other != row for at in id_columns}
        like_ids = [cell for cell in row.cells if id_form(cell) in forms]
        return len(like_ids) >= 2 or (len(like_ids) == 1 and any(map(is_value, {*row.cells} - {*like_ids})))

    first = next(filter(is_trial, body.rows), body.trials[0])
    return DelimitedFile(body.head.path, body.separator, first.line - 1, body.width, places)


def _is_header(row: Line, below: list[Line]) -> bool:
    """Whether a row that holds a label, such as `left right target`, names the columns."""
    if any(map(is_number, row.cells)):
        return False
    for column, cell in enumerate(row.cells):
        for targets, others in _VOCABULARIES:
            words = targets | others
            if cell.lower() in words and words.isdisjoint(other.cells[column].lower() for other in below):
                return True
    forms = {id_form(cell) for other in below for cell in other.cells}
    return sum(bool(_ROLE_WORDS.search(cell)) and id_form(cell) not in forms for cell in row.cells) >= 2


def id_form(cell: str) -> str:
    """What ids of one kind share: `id10270/a/00001.wav` is like `id10300/b/00007.wav`."""
    return re.sub(r"\d+", "0", re.sub(r"/.*/", "//", portable(cell)))


def is_label(cell: str) -> bool:
    return cell.lower() in LABELS


def is_number(cell: str) -> bool:
    return number(cell) is not None


def is_value(cell: str) -> bool:
    return is_label(cell) or is_number(cell)
