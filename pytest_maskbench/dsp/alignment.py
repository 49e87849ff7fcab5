"""Measuring the one delay of a system, and removing it from an output."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import scipy.fft

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.delay import common_lag, match_phase
from pytest_maskbench.dsp.envelope_delay import envelope_delay
from pytest_maskbench.dsp.resampling import GAP_SECONDS, to_length
from pytest_maskbench.errors import InputError
from pytest_maskbench.limits import LONGEST_DELAY_S

DELAY_SPREAD_S = 0.01
ENVELOPE_STEP_S = 0.001  # envelopes give a system's delay to within one such step
ENVELOPE_ERROR_S = 0.005  # and one utterance's to within this


def system_delay(probes: Iterable[tuple[Floats, Floats, Floats]], rate: int) -> float:
    """A system's delay in seconds, positive if it is late, from a few of (clean target, mixture, output).

    The mixture is taken to be aligned with its target, so an output that is more like the mixture is measured
    against that: a room's loud reflection is no delay of the system. Outputs that are like neither are passed
    over, and the delay is 0 if all are. Raises InputError for a delay that is too long or not constant.
    """
    matches, rough = [], []
    for *references, output in probes:
        # At every lag, so that a delay that is too long is not taken for a lesser peak within the limit.
        if match := match_phase(references, output, rate, len(output) / rate):
            matches.append(match)
        elif (delay := envelope_delay(references, output, rate)) is not None:
            rough.append(delay)
    # New phase now and then gives a clear peak by chance, so the majority decides which to believe.
    if len(rough) > len(matches):
        _check([], rough)
        steps = round(np.median(rough) / ENVELOPE_STEP_S)
        return round(steps * ENVELOPE_STEP_S * rate) / rate if abs(steps) > 1 else 0.0
    if not matches:
        return 0.0
    _check([match.lag / rate for match in matches], rough)
    return common_lag(matches, rate) / rate


def advanced(output: Floats, delay_seconds: float, rate: int, length: int) -> tuple[Floats, slice]:
    """`output` moved earlier by the delay and cut or padded to `length`, and the part that is not padding.

    A whole number of samples changes no value, and the result may then be a view of `output`.
    """
    lag = round(delay_seconds * rate, 6)
    whole = math.floor(lag)
    start = min(max(0, -whole), length)
    stop = min(max(start, len(output) - math.ceil(lag)), length)
    if lag != whole:
        size = scipy.fft.next_fast_len(len(output) + math.ceil(GAP_SECONDS * rate), real=True)
        spectrum = scipy.fft.rfft(output, size)
        spectrum *= np.exp(2j * np.pi * (lag - whole) * scipy.fft.rfftfreq(size))
        output = scipy.fft.irfft(spectrum, size)[: len(output)]
    moved = output[whole:] if whole >= 0 else np.pad(output, (start, 0))
    return to_length(moved, length), slice(start, stop)


def _check(exact: Sequence[float], rough: Sequence[float]) -> None:
    delays = np.array([*exact, *rough])
    errors = np.repeat([0, ENVELOPE_ERROR_S], [len(exact), len(rough)])
    if abs(typical := np.median(delays)) > LONGEST_DELAY_S:
        raise InputError(f"output is {typical:.2f} s late. Remove a delay of over 0.5 s yourself.")
    latest, earliest = (delays - errors).argmax(), (delays + errors).argmin()
    if round((delays - errors)[latest] - (delays + errors)[earliest], 9) > DELAY_SPREAD_S:
        before, now = 1000 * delays[sorted([earliest, latest])]
        raise InputError(
            f"output is {now:.1f} ms late, but was {before:.1f} ms late before. "
            "Only a constant delay can be removed. If it is constant, state it with delay=."
        )
