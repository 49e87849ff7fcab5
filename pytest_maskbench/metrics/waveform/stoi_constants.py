"""The constants of STOI. The numbers stand here, as in pystoi, so that loops are compiled for them."""

import importlib
from functools import cache
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.compiled import Precision

RATE = 10_000
HOP = 128  # samples: half a frame, and a quarter of its transform
BANDS = 15
SEGMENT = 30  # frames
DYNAMIC_RANGE_DB = 40
LOWEST_SDR_DB = -15


@cache
def window_halves(dtype: Precision) -> Floats:
    return np.hanning(2 * HOP + 2)[1:-1].astype(dtype).reshape(2, HOP)


@cache
def pystoi_module() -> Any:
    """For the band matrix and the resampling filter. Imported on first use, since it loads scipy.signal."""
    return importlib.import_module("pystoi.stoi")  # the package hides it behind the function of that name
