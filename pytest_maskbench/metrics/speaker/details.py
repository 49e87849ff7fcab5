"""What the page draws for one speaker model in one condition."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.metrics.speaker.catalog import EER, FIXED_FALSE_ALARM, PRIORS
from pytest_maskbench.metrics.speaker.detection import OperatingPoint, Roc
from pytest_maskbench.metrics.speaker.identification import Standings
from pytest_maskbench.stats.error_curve import Costs
from pytest_maskbench.stats.estimate import Estimate

CURVE_POINTS = 200
BINS = 40
GALLERY_SIZES = 30
INVERTED_EER = 0.6


@dataclass(frozen=True)
class SpeakerDetails:
    miss: Floats
    false_alarm: Floats
    """The ROC as rates, from accepting every trial to rejecting every trial; thinned for a DET plot."""
    points: tuple[OperatingPoint, ...]
    bin_edges: Floats
    target_counts: Ints
    nontarget_counts: Ints
    """Histograms. The end bins also hold the outliers beyond them."""
    enrolled: Ints
    accuracy: Floats
    """Identification accuracy against the number of speakers enrolled. Empty where it is undefined."""
    looks_inverted: bool
    """The EER is far above 0.5, as when distances are taken for similarities."""


def details_of(
    targets: Floats, nontargets: Floats, standings: Standings | None, *, llr: bool
) -> SpeakerDetails:
    roc = Roc(targets, nontargets)
    points = [roc.at_eer(), *map(roc.at_min_dcf, PRIORS), roc.at_false_alarm(FIXED_FALSE_ALARM)]
    if llr:
        points += [roc.at_threshold(Costs(prior).bayes_threshold, f"Bayes {prior}") for prior in PRIORS]
    kept = _thinned(roc, max(len(targets), len(nontargets)))
    edges = _bin_edges(targets, nontargets)
    target_counts, nontarget_counts = (
        np.histogram(scores.clip(edges[0], edges[-1]), edges)[0] for scores in (targets, nontargets)
    )
    enrolled = _gallery_sizes(standings)
    return SpeakerDetails(
        miss=roc.miss[kept],
        false_alarm=roc.false_alarm[kept],
        points=tuple(points),
        bin_edges=edges,
        target_counts=target_counts,
        nontarget_counts=nontarget_counts,
        enrolled=enrolled,
        accuracy=standings.accuracy_among(enrolled) if standings else np.empty(0),
        looks_inverted=bool(roc.errors.eer().item() > max(INVERTED_EER, _by_chance(targets, nontargets))),
    )


def inversion_notes(estimates: Mapping[str, Estimate]) -> list[str]:
    """For a row of a table, which may be a mean over conditions."""
    eer = estimates.get(EER.name)
    if eer and eer.value > max(INVERTED_EER, 0.5 + 2 * (eer.standard_error or 0)):
        return ["EER is far above 50%: are its scores distances? Higher must mean the same speaker"]
    return []


def _by_chance(targets: Floats, nontargets: Floats) -> float:
    """An EER that guessing seldom exceeds: three standard errors above 0.5."""
    return 0.5 + 3 * np.sqrt(1 / len(targets) + 1 / len(nontargets)) / 4


def _thinned(roc: Roc, trials: int) -> Ints:
    """Points evenly spaced along the DET curve, with both ends of any jump that a tie makes."""
    limit = -ndtri(0.5 / max(trials, 2))
    false_alarm, miss = (axis.clip(-limit, limit) for axis in roc.det())
    travelled = miss - false_alarm
    after = np.searchsorted(travelled, np.linspace(travelled[0], travelled[-1], CURVE_POINTS // 2))
    return np.unique(np.concatenate([after, np.maximum(after - 1, 0), [len(travelled) - 1]]))


def _bin_edges(targets: Floats, nontargets: Floats) -> Floats:
    ends = [np.quantile(scores, [0.001, 0.999], method="nearest") for scores in (targets, nontargets)]
    low, high = np.min(ends), np.max(ends)
    margin = 0.0 if high - low > 1e-9 * abs(low) else max(0.5, abs(low) / 2)
    return np.linspace(low - margin, high + margin, BINS + 1)


def _gallery_sizes(standings: Standings | None) -> Ints:
    if standings is None:
        return np.empty(0, int)
    most = standings.rivals[standings.known].min() + 1
    if most <= GALLERY_SIZES:
        return np.arange(2, most + 1)
    return np.unique(np.geomspace(2, most, GALLERY_SIZES).round().astype(int))
