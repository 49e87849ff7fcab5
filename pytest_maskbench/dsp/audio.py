"""Samples with their rate."""

from dataclasses import dataclass

from pytest_maskbench.arrays import Floats


@dataclass(eq=False)
class Audio:
    """A recording for a speaker model. It is hashable, so features can be cached against it."""

    samples: Floats
    """Mono float32."""
    rate: int
