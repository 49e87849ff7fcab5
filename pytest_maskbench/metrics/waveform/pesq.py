"""PESQ (ITU-T P.862), by the pesq package. Its C code has terms of its own: see docs/optional-measures.md."""

from dataclasses import replace

import numpy as np

from pytest_maskbench.dsp.pieces import pieces
from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import NOTE, Components, Measure, each
from pytest_maskbench.metrics.observation import Observation

WIDE_RATE, NARROW_RATE = 16000, 8000
# The C code overruns its arrays at 50 bursts of speech. A burst and its pause take at least 0.4 s.
LONGEST_SECONDS = 20


def _take(seen: Observation) -> Components:
    from pesq import PesqError, pesq

    rate, mode = (WIDE_RATE, "wb") if seen.rate >= WIDE_RATE else (NARROW_RATE, "nb")
    clean, processed = (resample(samples, seen.rate, rate) for samples in (seen.clean, seen.processed))
    parts = pieces(clean, rate, LONGEST_SECONDS)
    if not all(processed[part].any() for part in parts):
        raise InputError("PESQ is undefined for an output that is silent")
    try:
        scores = [pesq(rate, clean[part], processed[part], mode) for part in parts]
    except PesqError as error:
        raise InputError(f"PESQ gave up: {error.args[0].decode()}") from None
    taken = {"pesq": float(np.average(scores, weights=[part.stop - part.start for part in parts]))}
    note = f"PESQ of a recording over {LONGEST_SECONDS} s is the mean of its pieces"
    return {**taken, NOTE: note} if len(parts) > 1 else taken


def _at_rate(rate: int) -> Measure:
    if rate >= WIDE_RATE:
        return PESQ
    return replace(PESQ, metrics=(_METRIC.model_copy(update={"label": "PESQ-NB", "model": "narrow band"}),))


_METRIC = Metric(
    name="pesq",
    label="PESQ",
    direction="higher",
    meaning="Predicted quality against the clean speech: wide-band, or narrow-band on a suite below 16 kHz.",
    unit="MOS",
    lowest=1.0,
    highest=4.65,
    role="headline",
    tolerance=0.02,
    resolution=0.005,
)
PESQ = Measure(
    "pesq", (_METRIC,), each(_take), optional=True, packages=("pesq",), heavy=True, at_rate=_at_rate
)
