"""The binary mask that a waveform implies, for drawing an enhancer's errors. Its measures only describe.

A unit's gain is its output energy over its mixture energy, relative to the 95th percentile of that ratio
over the utterance, so the output's level does not matter. The unit is kept if its gain exceeds c / (1 + c):
the share of the mixture that is speech at the local criterion c. Remove any delay first.

Resynthesis smooths isolated errors, so measures of a derived mask are not comparable with those of a native
one. A spectral tilt reads as masking, and a mask that keeps under 5% of the units is inflated.
"""

import math
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Bools
from pytest_maskbench.metrics.mask.agreement import energy_pair, hit_and_false_alarm, rate, speech_share
from pytest_maskbench.metrics.mask.clustering import fit_clustering, gamma_metric, neighbour_counts
from pytest_maskbench.metrics.measure import Components, Measure, each
from pytest_maskbench.metrics.observation import Observation

FULL_GAIN_PERCENTILE = 95
# A cut shows in the units before it, through their window and their filter.
SMEARED_FRAMES = 3
SILENT = 1e-12  # of the loudest unit: below this, a ratio of energies is one of rounding errors


def derived_mask(output_energy: Any, mixture_energy: Any, criterion_db: float) -> Bools:
    """The units that the output kept. A silent output keeps none; the mixture itself keeps all."""
    output, mixture = energy_pair(output_energy=output_energy, mixture_energy=mixture_energy)
    share = speech_share(criterion_db)
    sounding = mixture > SILENT * mixture.max()
    with np.errstate(all="ignore"):
        gain = output / mixture
    measured = gain[sounding]
    if not measured.any():
        return np.zeros(gain.shape, bool)
    rank = round(FULL_GAIN_PERCENTILE / 100 * (len(measured) - 1))
    full_gain = np.partition(measured, rank)[rank]
    # Where the mixture is silent, nothing was taken away.
    return (gain > full_gain * share) | ~sounding


def derived_mask_of(seen: Observation) -> Bools:
    truth = seen.truth
    if seen.waveform is truth.mixture:
        return np.ones_like(truth.ideal)
    return derived_mask(truth.grid.energy(seen.waveform), truth.energy, truth.criterion_db)


def _masks(seen: Observation) -> tuple[Bools, Bools]:
    """The ideal mask and the derived one, without the frames that a delay cut off."""
    derived, cut_off = (
        seen.shared(derived_mask_of),
        (seen.present.start, len(seen.waveform) - seen.present.stop),
    )
    head, tail = (
        math.ceil(count / seen.truth.grid.hop) + SMEARED_FRAMES if count else 0 for count in cut_off
    )
    count = derived.shape[1]
    frames = slice(head, count - tail) if head + tail < count / 2 else slice(None)
    return seen.truth.ideal[:, frames], derived[:, frames]


def _rates(seen: Observation) -> Components:
    hit, false_alarm = hit_and_false_alarm(*seen.shared(_masks))
    return {"hit_minus_fa_derived": hit - false_alarm, "hit_derived": hit, "false_alarm_derived": false_alarm}


_HIT_MINUS_FA = rate(
    "hit_minus_fa_derived",
    "Derived H-FA",
    "higher",
    "H-FA of a mask read from the output waveform. Not comparable with H-FA.",
    lowest=-1,
    role="described",
)
_RATES = (
    rate("hit_derived", "Derived hits", "higher", "Hit rate of the derived mask.", role="described"),
    rate(
        "false_alarm_derived",
        "Derived false alarms",
        "lower",
        "False-alarm rate of the derived mask.",
        role="described",
    ),
)
DERIVED_HIT_MINUS_FA = Measure("hit_minus_fa_derived", (_HIT_MINUS_FA,), each(_rates))
DERIVED_RATES = Measure("derived_rates", _RATES, each(_rates))
DERIVED_GAMMA = Measure(
    "gamma_derived",
    (
        gamma_metric(
            "gamma_derived", "Derived gamma", "Gamma of the derived mask. Not comparable with gamma."
        ),
    ),
    each(lambda seen: {"gamma_derived": neighbour_counts(*seen.shared(_masks))}),
    fit=lambda counts: {"gamma_derived": fit_clustering(counts["gamma_derived"]).gamma},
)
