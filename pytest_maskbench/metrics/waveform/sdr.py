"""Scale-invariant signal-to-distortion ratio (Le Roux et al. 2019).

The part of the processed signal that is a multiple of the clean one is the target, and the rest is
distortion. Means are not removed. The signals must be aligned to the sample.
"""

import math
from typing import Any

import numpy as np

from pytest_maskbench.arrays import as_waveform
from pytest_maskbench.dsp.checks import as_processed
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Measure, each

LIMIT_DB = 100.0


def si_sdr(clean: Any, processed: Any) -> float:
    """SI-SDR in dB, held between -100 (silence) and 100 (the clean signal at any gain)."""
    clean = as_waveform(clean, "clean").astype(np.float64, copy=False)
    processed = as_processed(processed, len(clean)).astype(np.float64, copy=False)
    clean_energy = clean @ clean
    if clean_energy == 0:
        raise InputError("clean is silent, so SI-SDR is undefined. Check that the clean signal comes first.")
    shared = clean @ processed
    target = shared / clean_energy * shared
    if target == 0:
        return -LIMIT_DB
    ratio = target / max(processed @ processed - target, target * 10 ** (-LIMIT_DB / 10))
    return min(max(10 * math.log10(ratio), -LIMIT_DB), LIMIT_DB)


_METRIC = Metric(
    name="si_sdr",
    label="SI-SDR",
    direction="higher",
    meaning="Scale-invariant signal-to-distortion ratio.",
    unit="dB",
    lowest=-LIMIT_DB,
    highest=LIMIT_DB,
    prominent=True,
    needs="degradation",
    tolerance=0.2,
    resolution=0.01,
    version=2,
)
SI_SDR = Measure("si_sdr", (_METRIC,), each(lambda seen: {"si_sdr": si_sdr(seen.clean, seen.processed)}))
