"""A few numbers that stand for an output, so that two can be compared without keeping either."""

import numpy as np

from pytest_maskbench.arrays import Array, Floats

SIZE = 16
# Outputs that differ by less than this, relative to their level, differ only by rounding.
ROUNDING = 1e-3


def sketch(output: Array) -> Floats:
    """Sums of the output's values under random signs. They keep relative distances, and reveal no audio."""
    values = np.concatenate(
        [output.real.ravel(), output.imag.ravel()] if output.dtype.kind == "c" else [output.ravel()]
    )
    signed = values * (2.0 * np.random.default_rng(0).integers(2, size=len(values)) - 1)
    return np.bincount(np.arange(len(values)) % SIZE, signed, SIZE).astype(float)


def same_outputs(first: Floats, second: Floats, within: float = ROUNDING) -> bool:
    """Each has a sketch in each row, or NaN where there was no output."""
    if first.shape != second.shape or (np.isnan(first) != np.isnan(second)).any():
        return False
    first, second = np.nan_to_num([first, second])
    return bool((np.linalg.norm(first - second, axis=-1) <= within * np.linalg.norm(first, axis=-1)).all())
