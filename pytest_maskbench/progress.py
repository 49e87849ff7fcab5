"""How a task tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]
SECONDS_IN_A_LOG = 30


def silent(_doing: str) -> None:
    """For callers that show no progress."""
