"""How a task tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(_doing: str) -> None:
    """For callers that show no progress."""
