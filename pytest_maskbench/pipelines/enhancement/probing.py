"""What a system makes of a few mixtures, which shows its delay and whether its behaviour has changed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.errors import MaskbenchError
from pytest_maskbench.pipelines.enhancement.producers import Returned
from pytest_maskbench.results.sketch import SIZE, sketch
from pytest_maskbench.suites.conditions.simulator import Mix

Probe = tuple[Mix, Returned | None]


def probe(mix: Mix, produce: Callable[[], Sequence[Returned]]) -> Probe:
    """A fault is left for the item that meets it, so that one condition's fails no other."""
    with suppress(MaskbenchError):
        (returned,) = produce()
        return mix, returned if returned.array.size else None
    return mix, None


def sketches(probes: Iterable[Probe]) -> Floats:
    return np.array([sketch(returned.array) if returned else np.full(SIZE, np.nan) for _, returned in probes])
