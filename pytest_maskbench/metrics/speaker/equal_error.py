"""The equal error rate: of all trials, of the ROC's hull, and of each sex."""

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.trials.model import SEXES
from pytest_maskbench.metrics.speaker.measure import CurveMeasure, SpeakerMeasure, speaker_metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.bootstrap import Resampled
from pytest_maskbench.stats.error_curve import ErrorCurve
from pytest_maskbench.stats.estimate import Estimate


def eer_of(trials: Resampled, scores: Floats) -> Estimate | None:
    if not all(trials.class_sizes):
        return None
    return trials.estimate_of_rate(trials.measure(scores, {"": ErrorCurve.eer})[""])


def _by_sex(sex: str) -> SpeakerMeasure:
    def estimate(scored: Scored) -> Estimate | None:
        trials = scored.analysis.trials
        if trials.speaker_sex is None or trials.model_speaker is None or trials.test_speaker is None:
            return None
        member = trials.speaker_sex == SEXES.index(sex)
        keep = trials.between(member[trials.model_speaker], member[trials.test_speaker])
        keep = keep[scored.analysis.ordinary]
        return eer_of(scored.trials.select(keep), scored.scores[keep])

    meaning = f"EER on the trials in which both speakers are {sex}."
    return SpeakerMeasure(speaker_metric(f"eer_{sex}", f"EER, {sex}", meaning), estimate)


_MEANING = "Error rate where misses equal false alarms. For a mask, of one fixed speaker model."
_METRIC = speaker_metric(
    "eer", "EER", _MEANING, role="headline", leads="speaker", tasks=("mask", "speaker"), version=2
)
EER = CurveMeasure(_METRIC, ErrorCurve.eer)
ROCCH = CurveMeasure(
    speaker_metric("eer_rocch", "ROCCH EER", "EER of the convex hull of the ROC."), ErrorCurve.hull_eer
)
FEMALE, MALE = _by_sex("female"), _by_sex("male")
