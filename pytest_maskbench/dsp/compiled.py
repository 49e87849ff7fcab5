"""How the few loops that arrays cannot express are compiled, and the scaling that keeps them in range."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from pytest_maskbench.arrays import Floats

Precision = np.dtype[Any]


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
    """A part of a kernel that is pasted into it, so that its loops are compiled for the caller's constants."""
    return numba.njit(inline="always")(function)


def copy_at_unit_peak(samples: Floats, out: Floats) -> float:
    """Copy into `out`, scaled to a peak between 0.5 and 1, and return the factor that undoes it.

    The factor is a power of two, so nothing is rounded, and squares fit float32 at any input level.
    """
    _, exponent = math.frexp(max(samples.max(), -samples.min()))
    exponent = min(max(exponent, np.finfo(samples.dtype).minexp), np.finfo(samples.dtype).maxexp - 1)
    np.multiply(samples, 2.0**-exponent, out=out)
    return 2.0**exponent
