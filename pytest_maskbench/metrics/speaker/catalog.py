"""Every built-in measure of a speaker model, in the order of the tables."""

from pytest_maskbench.metrics.speaker import (
    costs,
    equal_error,
    identification,
    operating_points,
    wrong_phrase,
)
from pytest_maskbench.metrics.speaker.measure import CurveMeasure, SpeakerMeasure

SPEAKER_MEASURES: list[SpeakerMeasure | CurveMeasure] = [
    equal_error.EER,
    costs.MIN_DCF,
    identification.ACCURACY,
    costs.MIN_DCF_OF_RARE_TARGETS,
    equal_error.ROCCH,
    operating_points.MISS_AT_FIXED_FALSE_ALARM,
    identification.OPEN_SET_EER,
    *costs.ACT_DCF,
    costs.CLLR,
    costs.MIN_CLLR,
    *operating_points.AT_CLEAN_THRESHOLD,
    operating_points.CONCENTRATION,
    *equal_error.BY_SEX,
    wrong_phrase.EER,
    wrong_phrase.ACCEPTED,
]
SPEAKER_METRICS = [measure.metric for measure in SPEAKER_MEASURES]
