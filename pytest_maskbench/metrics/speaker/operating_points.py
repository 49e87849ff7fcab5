"""Error rates at a chosen threshold, and whom the errors fall on."""

from functools import partial

import numpy as np

from pytest_maskbench.metrics.speaker.measure import CurveMeasure, SpeakerMeasure, speaker_metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.estimate import Estimate

FIXED_FALSE_ALARM = 0.01
WORST_SHARE = 0.2
_unranked = partial(speaker_metric, direction="none", tolerance=0)


def _at_clean_threshold(kind: int, name: str, label: str, rate: str) -> SpeakerMeasure:
    """Either rate can be bought with the other, so neither ranks systems alone."""

    def estimate(scored: Scored) -> Estimate | None:
        if scored.clean is None:
            return None
        size = scored.trials.class_sizes[kind]
        return scored.trials.estimate(scored.errors_at(scored.clean.eer_threshold)[kind], events=size, n=size)

    meaning = f"{rate} rate at the threshold that gives the EER on clean speech."
    return SpeakerMeasure(
        _unranked(f"{name}_at_clean_threshold", f"{label}, clean threshold", meaning), estimate
    )


def _concentration(scored: Scored) -> Estimate | None:
    """Both classes weigh the same, and a false alarm is shared between its two speakers."""
    trials, speakers = scored.trials, scored.analysis.speakers
    errors = trials.select((scored.scores >= scored.eer_threshold) != trials.target)
    if not (scored.analysis.resamples_speakers and len(errors)):
        return None
    weights = 1 / np.where(errors.target, *trials.class_sizes)
    other = np.where(errors.second == speakers, errors.first, errors.second)
    blame = sum(np.bincount(side, weights, speakers) for side in (errors.first, other))
    worst = np.sort(blame)[::-1].cumsum()
    share = np.interp(WORST_SHARE * speakers, np.arange(speakers) + 1, worst / worst[-1])
    # Drawing a speaker twice would itself concentrate the errors, so this has no interval.
    return Estimate(float(share), len(errors))


MISS_AT_FIXED_FALSE_ALARM = CurveMeasure(
    speaker_metric(
        f"miss_at_fa_{FIXED_FALSE_ALARM}",
        f"Miss at {FIXED_FALSE_ALARM:.0%} FA",
        f"Lowest miss rate with at most {FIXED_FALSE_ALARM:.0%} false alarms.",
        tolerance=0.02,
    ),
    lambda curve: curve.miss_at(FIXED_FALSE_ALARM),
    lambda trials, columns: trials.estimate(columns, events=trials.class_sizes[0]),
)
MISS_AT_CLEAN_THRESHOLD = _at_clean_threshold(0, "miss", "Miss", "Miss")
FALSE_ALARM_AT_CLEAN_THRESHOLD = _at_clean_threshold(1, "false_alarm", "FA", "False-alarm")
_MEANING = "Share of the errors at the EER threshold that fall on the worst fifth of the speakers."
CONCENTRATION = SpeakerMeasure(
    _unranked("error_concentration", "Error concentration", _MEANING, unit="fraction"), _concentration
)
