"""What every HTML template can call."""

import re
from typing import Any

from markupsafe import Markup

from pytest_maskbench.report import sentences
from pytest_maskbench.report.columns import arrow, written_change, written_columns
from pytest_maskbench.report.notation import Notation
from pytest_maskbench.suites.design import ALL
from pytest_maskbench.systems.system import UNPROCESSED


def typeset(numbers: str) -> str:
    """With a dash in a range of ranks, and a minus sign before a number."""
    if "-" not in numbers:
        return numbers
    return re.sub(r"(?<!e)-", "\N{MINUS SIGN}", re.sub(r"(?<=\d)-", "\N{EN DASH}", numbers))


def breakable(name: str) -> Markup:
    """A long name may wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[_=+])|(?=\()", name))


VOCABULARY: dict[str, Any] = {
    "ALL": ALL,
    "UNPROCESSED": UNPROCESSED,
    "titles": sentences.TASK_TITLES,
    "sentences": sentences,
    "counted": sentences.counted,
    "Notation": Notation,
    "arrow": arrow,
    "breakable": breakable,
    "typeset": typeset,
    "written_change": written_change,
    "written_columns": written_columns,
}
