"""Every built-in measure of a speaker model, in the order of the tables."""

from pkgutil import resolve_name

from pytest_maskbench.metrics.speaker.measure import CurveMeasure, SpeakerMeasure

_LISTED = [
    "equal_error:EER",
    "costs:MIN_DCF",
    "identification:ACCURACY",
    "costs:MIN_DCF_OF_RARE_TARGETS",
    "equal_error:ROCCH",
    "operating_points:MISS_AT_FIXED_FALSE_ALARM",
    "identification:OPEN_SET_EER",
    "costs:ACT_DCF",
    "costs:ACT_DCF_OF_RARE_TARGETS",
    "costs:CLLR",
    "costs:MIN_CLLR",
    "operating_points:MISS_AT_CLEAN_THRESHOLD",
    "operating_points:FALSE_ALARM_AT_CLEAN_THRESHOLD",
    "operating_points:CONCENTRATION",
    "equal_error:FEMALE",
    "equal_error:MALE",
    "wrong_phrase:EER",
    "wrong_phrase:ACCEPTED",
]
SPEAKER_MEASURES: list[SpeakerMeasure | CurveMeasure] = [resolve_name(f"{__package__}.{n}") for n in _LISTED]
SPEAKER_METRICS = [measure.metric for measure in SPEAKER_MEASURES]
