"""Our arithmetic runs on one thread, so that figures do not depend on the core count."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

MOST_THREADS = 8

_held: list[tuple[ThreadpoolController, list[dict[str, object]]]] = []


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread. Libraries imported inside the block are not held."""
    controller = ThreadpoolController()
    _held.append((controller, controller.info()))
    try:
        with controller.limit(limits=1):
            yield
    finally:
        _held.pop()


@contextmanager
def users_threads() -> Iterator[None]:
    """Give the threads back while a user's system runs."""
    if not _held:
        yield
        return
    controller, before = _held[0]
    with controller.limit(limits=before):
        yield


def spare_threads() -> int:
    """How many utterances a neural measure takes side by side, each on one thread."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdigit() else min(os.cpu_count() or 1, MOST_THREADS)
