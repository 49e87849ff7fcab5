"""Naming the speaker: among the enrolled alone, and with strangers too."""

from dataclasses import replace

import numpy as np

from pytest_maskbench.metrics.speaker.equal_error import eer_of
from pytest_maskbench.metrics.speaker.lineups import Standings
from pytest_maskbench.metrics.speaker.measure import SpeakerMeasure, speaker_metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.bootstrap import Resampled
from pytest_maskbench.stats.estimate import Estimate


def _tries(trials: Resampled, standings: Standings) -> Resampled:
    """Each recording is tried as its speaker, if enrolled, and again as a stranger to the others."""
    unit = trials.first[standings.trial]
    first = np.concatenate([unit[standings.known], unit])
    as_itself = np.arange(len(first)) < standings.known.sum()
    return Resampled(trials.counts, first, np.full_like(first, len(trials.counts) - 1), as_itself)


def _accuracy(scored: Scored) -> Estimate | None:
    if (standings := scored.standings) is None:
        return None
    tries, known = _tries(scored.trials, standings), standings.known
    named = tries.select(tries.target)
    # An error that one rival alone causes depends, like a false alarm, on who else was enrolled.
    blamed = (standings.ahead == 1) & (standings.level == 0) & scored.analysis.resamples_speakers
    rival = np.where(blamed, standings.best_rival_speaker, len(named.counts) - 1)[known].astype(np.int32)
    errors = replace(named, second=rival).class_sums(1 - standings.credit[known])[1]
    with np.errstate(invalid="ignore"):
        return named.estimate(1 - errors / named.class_weights[1], events=len(named))


def _open_set_eer(scored: Scored) -> Estimate | None:
    if (standings := scored.standings) is None:
        return None
    own = np.where(standings.own > standings.best_rival, standings.own, -np.inf)[standings.known]
    return eer_of(_tries(scored.trials, standings), np.concatenate([own, standings.best_rival]))


_CLOSED = "Share of enrolled speakers' utterances whose best-scoring model is their own."
_OPEN = "Rate at which enrolled speakers are rejected or misnamed as often as strangers are accepted."
ACCURACY = SpeakerMeasure(
    speaker_metric("identification_accuracy", "Identification", _CLOSED, direction="higher", role="headline"),
    _accuracy,
)
OPEN_SET_EER = SpeakerMeasure(speaker_metric("open_set_eer", "Open-set EER", _OPEN), _open_set_eer)
