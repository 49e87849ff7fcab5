"""The global random generators of Python, NumPy and PyTorch, which users' code may draw from."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np


def seed_global_generators() -> None:
    """So that every worker builds and fits the same model, whatever ran before it."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@contextmanager
def own_random_state() -> Iterator[None]:
    """Put the generators back afterwards. A training loop that evaluates would otherwise repeat its draws."""
    torch, python, numpy = sys.modules.get("torch"), random.getstate(), np.random.get_state()  # noqa: NPY002
    devices = range(torch.cuda.device_count()) if torch and torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(devices) if torch else nullcontext():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
