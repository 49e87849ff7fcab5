"""The right speaker saying another phrase, in a text-dependent suite."""

from collections.abc import Callable

from pytest_maskbench.arrays import Floats
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.speaker.equal_error import eer_of
from pytest_maskbench.metrics.speaker.measure import SpeakerMeasure, speaker_metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.bootstrap import Resampled
from pytest_maskbench.stats.estimate import Estimate


def _against_targets(
    metric: Metric, of: Callable[[Resampled, Floats, Scored], Estimate | None]
) -> SpeakerMeasure:
    def estimate(scored: Scored) -> Estimate | None:
        trials = scored.analysis.trials
        if trials.wrong_phrase is None or not trials.wrong_phrase.any():
            return None
        keep = trials.wrong_phrase | trials.target
        return of(scored.analysis.all.select(keep), scored.all_scores[keep], scored)

    return SpeakerMeasure(metric, estimate)


def _accepted(trials: Resampled, scores: Floats, scored: Scored) -> Estimate:
    count = trials.class_sizes[1]
    return trials.estimate(trials.class_means(scores >= scored.eer_threshold)[1], events=count, n=count)


_OF_EER = "EER of the targets against the right speaker saying another phrase."
_OF_ACCEPTED = "How often the right speaker saying another phrase is accepted at the EER threshold."
EER = _against_targets(
    speaker_metric("wrong_phrase_eer", "Wrong-phrase EER", _OF_EER),
    lambda trials, scores, _: eer_of(trials, scores),
)
ACCEPTED = _against_targets(
    speaker_metric("wrong_phrase_accepted", "Wrong phrase accepted", _OF_ACCEPTED, prominent=True), _accepted
)
