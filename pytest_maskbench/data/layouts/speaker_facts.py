"""Speakers' sex and other attributes, where a corpus states them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pytest_maskbench.data.delimited.text import numbered_lines, plain_spelling, single_spaced
from pytest_maskbench.data.layouts.source import nearby
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Attributes, Recording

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


def agreed_values(labelled: Iterable[tuple[Hashable, str | None]]) -> dict[Hashable, str]:
    """Each speaker's value, if some of their recordings state it. It is empty where two contradict."""
    stated = defaultdict(set)
    for speaker, value in labelled:
        if value:
            stated[speaker].add(value)
    return {speaker: values.pop() if len(values) == 1 else "" for speaker, values in stated.items()}


def with_one_sex_each(recordings: list[Recording]) -> list[Recording]:
    """Common Voice states it row by row, and leaves it out of some."""
    sex = agreed_values((r.speaker, r.sex) for r in recordings if r.speaker != UNKNOWN_SPEAKER)
    return [
        r if sex.get(r.speaker, r.sex) == r.sex else replace(r, sex=sex[r.speaker] or None)
        for r in recordings
    ]


def with_facts(recording: Recording, facts: Mapping[str, str]) -> Recording:
    others = {name: text for name, text in facts.items() if text and name not in ("sex", "gender")}
    sex = facts.get("sex") or facts.get("gender", "")
    return replace(recording, sex=SEXES.get(plain_spelling(sex)), attributes=Attributes(others))
