"""Speakers' sex, where a corpus states it."""

import re
from pathlib import Path

from pytest_maskbench.data.delimited.text import numbered_lines
from pytest_maskbench.data.layouts.source import nearby

SEXES = {"f": "female", "female": "female", "m": "male", "male": "male"}


def stated_sexes(folder: Path, name: str, line_pattern: str) -> dict[str, str]:
    """From the corpus's own list of speakers, if it is nearby. The pattern captures a speaker and F or M."""
    for path in nearby(folder, name):
        matches = (re.match(line_pattern, line, re.IGNORECASE) for _, line in numbered_lines(path))
        return {match[1]: SEXES[match[2].lower()] for match in matches if match}
    return {}
