"""Wording that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


def first_few(names: Iterable[object], most: int = 5, separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    rest = [f"and {len(texts) - most} more"] if len(texts) > most else []
    return separator.join(texts[:most] + rest)


def quoted(text: str, most: int = 120) -> str:
    """A user's text, short enough to show and with control characters spelled out."""
    return repr(text if len(text) <= most else text[:most] + "...")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    known = list(known)
    nearest = get_close_matches(word.lower(), known, n=1) or get_close_matches(word, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
