"""The outcome of one gate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    message: str
    """One readable line, then any details on further lines."""
    utterances: tuple[int, ...] = ()
    enrolments: tuple[int, ...] = ()
    """Those of both kinds that the message numbers. Their names may be private, so it has none."""
