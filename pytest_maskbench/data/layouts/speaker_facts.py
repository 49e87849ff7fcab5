"""Speakers' sex and other attributes, where a corpus states them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pytest_maskbench.data.delimited.text import numbered_lines, single_spaced
from pytest_maskbench.data.layouts.source import nearby
from pytest_maskbench.data.recording import Attributes, Recording

SEXES = {
    **dict.fromkeys(("f", "female", "female_feminine"), "female"),
    **dict.fromkeys(("m", "male", "male_masculine"), "male"),
}


def listed_facts(folder: Path, name: str, line_pattern: str) -> dict[str, dict[str, str]]:
    """From the corpus's own list of speakers, if it is nearby. The pattern's groups name the columns."""
    for path in nearby(folder, name):
        matches = (re.match(line_pattern, line, re.IGNORECASE) for _, line in numbered_lines(path))
        rows = [
            {column: single_spaced(cell) for column, cell in m.groupdict("").items()} for m in matches if m
        ]
        return {row.pop("speaker"): row for row in rows}
    return {}


def with_facts(recording: Recording, facts: Mapping[str, str]) -> Recording:
    others = {name: text for name, text in facts.items() if text and name not in ("sex", "gender")}
    sex = facts.get("sex") or facts.get("gender", "")
    return replace(recording, sex=SEXES.get(sex.lower()), attributes=Attributes(others))
