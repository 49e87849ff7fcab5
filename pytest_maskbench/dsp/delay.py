"""The constant delay between two waveforms, from their phase, by GCC-PHAT (Knapp and Carter 1976).

The phase transform gives every frequency one vote, so the peak is sharp and survives filtering and masking.
Bands that either signal leaves empty get no vote, and the ends are faded: otherwise rounding noise and the
two cut-off edges would vote for no delay.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.fft

from pytest_maskbench.arrays import Array, Floats, as_waveform
from pytest_maskbench.dsp.checks import sample_rate
from pytest_maskbench.dsp.compiled import copy_at_unit_peak
from pytest_maskbench.limits import LONGEST_DELAY_S

PEAK_WIDTH_S, NEARBY_S = 0.002, 0.015
FADE_S = 0.01
EMPTY = 1e-3  # of a spectrum's root mean square
CLEAR_PEAK = 8  # times the correlation's root mean square, overall and nearby; chance reaches about 5
RESPONSE_S = 0.004  # either side of the peak, which resolves the phase to about 250 Hz
BEND_MARGIN = 4  # times the lag that would turn the phase by as much as it is bent
FINEST = 0.005  # samples: a shift this small leaves an error over 50 dB below speech


@dataclass(frozen=True)
class Match:
    lag: int
    """In samples, positive if the signal is late."""
    correlation: Floats
    early: int
    """The index of lag 0 in `correlation`."""

    def around(self, lag: int, reach: int) -> Floats:
        """The correlation from `lag - reach` to `lag + reach`."""
        return self.correlation.take(self.early + lag + np.arange(-reach, reach + 1), mode="clip")


def find_delay(reference: Any, signal: Any, rate: int, *, longest_s: float = LONGEST_DELAY_S) -> int | None:
    """The lag of `signal` in samples, positive if it is late, within `longest_s` seconds either way.

    Both are at `rate` Hz; their lengths and polarities may differ. None if no lag stands out, as for
    silence or for a signal whose phase was made anew.
    """
    reference, signal = as_waveform(reference, "reference"), as_waveform(signal, "signal")
    match = match_phase([reference], signal, sample_rate(rate), longest_s)
    return match.lag if match else None


def match_phase(references: Sequence[Floats], signal: Floats, rate: int, longest_s: float) -> Match | None:
    """Against the reference whose phase `signal` follows most closely. None if no lag stands out."""
    references = [reference for reference in references if np.ptp(reference)]
    if not references or np.ptp(signal) == 0:
        return None
    length = max(map(len, references))
    early, late = (min(round(longest_s * rate), n - 1) for n in (length, len(signal)))
    size = scipy.fft.next_fast_len(max(length + late, len(signal) + early), real=True)
    phases = _phases(signal, size, rate)
    circular = (scipy.fft.irfft(phases * _phases(one, size, rate).conj(), size) for one in references)
    correlations = (np.concatenate([values[size - early :], values[: late + 1]]) for values in circular)
    correlation = max(correlations, key=lambda values: np.abs(values).max())
    strength = np.square(correlation)
    peak = int(strength.argmax())
    distance = np.abs(np.arange(len(strength)) - peak) / rate
    nearby = strength[(distance > PEAK_WIDTH_S) & (distance < NEARBY_S)]
    # Made-up phase that fits the magnitudes (Griffin-Lim) gives a cluster of peaks, none of them a delay.
    chance = max(strength.mean(), nearby.mean() if nearby.size else 0)
    return Match(peak - early, correlation, early) if strength[peak] > CLEAR_PEAK**2 * chance else None


def common_lag(matches: Sequence[Match], rate: int) -> float:
    """The lag that the matches share, in samples: 0 or a whole number, unless their phase rules that out.

    A delay turns the phase in proportion to frequency. An equaliser or noise bends it too, and moves the
    peak a little, so the lag is only as sure as the phase is straight.
    """
    centre, reach = statistics.median_low(match.lag for match in matches), math.ceil(RESPONSE_S * rate)
    responses = [match.around(centre, reach).astype(float) for match in matches]
    strongest = max(responses, key=lambda response: np.abs(response).max())
    pooled = sum(np.copysign(1, response @ strongest) * response for response in responses)
    spectrum = scipy.fft.rfft(scipy.fft.ifftshift(pooled * np.hanning(2 * reach + 1)))
    frequencies = 2 * np.pi * scipy.fft.rfftfreq(2 * reach + 1)
    # A fraction of a sample makes the phase jump at both ends of the spectrum, which the window smears.
    spectrum, frequencies = spectrum[2:-2], frequencies[2:-2]

    fractions = np.linspace(-1, 1, 21)
    heights = (np.exp(1j * np.outer(fractions, frequencies)) @ spectrum).real
    best = np.abs(heights).argmax()
    fraction = fractions[best]
    bend = np.angle(np.copysign(1, heights[best]) * spectrum * np.exp(1j * frequencies * fraction))
    weights = np.abs(spectrum) ** 4  # the magnitude is a coherence, and a low one has a random phase
    leverage = weights @ frequencies**2
    slope = weights @ (bend * frequencies) / leverage
    doubt = BEND_MARGIN * math.sqrt(weights @ (bend - slope * frequencies) ** 2 / leverage)
    lag = float(centre + fraction - slope)
    return next(float(simple) for simple in (0, round(lag), lag) if abs(lag - simple) <= doubt + FINEST)


def _phases(samples: Floats, size: int, rate: int) -> Array:
    """The spectrum at unit magnitude, falling to zero where it is empty."""
    padded = np.zeros(size, np.float32)
    signal = padded[: len(samples)]
    copy_at_unit_peak(samples, signal)
    signal -= signal.mean()
    fade = np.hanning(2 * min(round(FADE_S * rate), len(signal) // 2) + 2)[1:-1]
    half = len(fade) // 2
    signal[:half] *= fade[:half]
    signal[len(signal) - half :] *= fade[half:]
    spectrum = scipy.fft.rfft(padded)
    magnitude = np.abs(spectrum)
    spectrum *= magnitude / (magnitude**2 + EMPTY**2 * np.mean(magnitude**2))
    return spectrum
