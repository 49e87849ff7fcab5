"""How the few loops that arrays cannot express are compiled, and the scaling that keeps them in range."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from pytest_maskbench.arrays import Floats, read_only

Precision = np.dtype[Any]
LOWEST_EXPONENT, HIGHEST_EXPONENT = -1022, 1023  # of float64


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles on the first call, and caches on disk if numba finds a folder that it may write to.

    Each new combination of dtype, layout and writeability compiles again, so callers pass arrays that
    they have just made. Inputs must be finite.
    """
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError, AttributeError):  # no such folder; NUMBA_DISABLE_JIT
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Pastes a function into the kernel that calls it, so that its loops are compiled for its arguments."""
    return numba.njit(inline="always")(function)


def copy_at_unit_peak(samples: Floats, out: Floats) -> float:
    """Copy into `out`, scaled to a peak between 0.5 and 1, and return the factor that undoes it.

    The factor is a power of two, so nothing is rounded, and squares fit float32 at any input level.
    """
    # As a read-only view, any array of one dtype shares one compilation.
    return _copy_at_unit_peak(read_only(np.ascontiguousarray(samples).view()), out)


@kernel
def _copy_at_unit_peak(samples: Floats, out: Floats) -> float:
    bits = 0
    for t in range(len(samples)):
        # Magnitudes sort as their bits do, and only a maximum of integers vectorises.
        bits = max(bits, int(np.float64(abs(samples[t])).view(np.int64)))
    _, exponent = math.frexp(np.int64(bits).view(np.float64))
    exponent = min(max(exponent, LOWEST_EXPONENT), HIGHEST_EXPONENT)
    factor = math.ldexp(1.0, -exponent)
    for t in range(len(samples)):
        out[t] = samples[t] * factor
    return math.ldexp(1.0, exponent)
