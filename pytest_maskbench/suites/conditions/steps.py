"""Every step that a condition's name may hold."""

import re
from pkgutil import resolve_name

from pytest_maskbench.suites.conditions.noise import noise_step
from pytest_maskbench.suites.conditions.step import Step

_LISTED = [
    "room:REVERB",
    "telephone:TELEPHONE",
    "clipped:CLIPPED",
]
STEPS: list[Step] = [resolve_name(f"{__package__}.{name}") for name in _LISTED]


def words_of(condition: str) -> list[str]:
    """The plus in `babble_+5dB` is a sign."""
    return [word.strip() for word in re.split(r"(?<!_)\+", condition)]


def noise_and_snr(word: str) -> tuple[str, float] | None:
    match = re.fullmatch(r"(.+)_([-+]?\d{1,2}(?:\.\d+)?(?:e-\d+)?)dB", word)
    return (match[1], float(match[2])) if match else None


def step_named(word: str) -> Step | None:
    if found := noise_and_snr(word):
        return noise_step(*found)
    return next((step for step in STEPS if step.name == word), None)
