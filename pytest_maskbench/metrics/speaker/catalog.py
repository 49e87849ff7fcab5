"""Every built-in measure of a speaker model, in the order of the tables."""

from typing import Any

from pytest_maskbench.metrics.declaration import Metric

PRIORS = (0.05, 0.01)
FIXED_FALSE_ALARM = 0.01
MISS_AT_FIXED_FALSE_ALARM = f"miss_at_fa_{FIXED_FALSE_ALARM}"
WORST_SHARE = 0.2


def _metric(**declared: Any) -> Metric:
    declared.setdefault("tasks", ("speaker",))
    return Metric(**declared)


def _loss(name: str, label: str, meaning: str, tolerance: float = 0.01, **more: Any) -> Metric:
    return _metric(name=name, label=label, direction="lower", meaning=meaning, tolerance=tolerance, **more)


def _min_dcf(prior: float, **more: Any) -> Metric:
    meaning = f"Least detection cost over thresholds, at a target prior of {prior}. Rejecting all costs 1."
    return _loss(f"min_dcf_{prior}", f"minDCF {prior}", meaning, 0.02, unit="cost", **more)


def _act_dcf(prior: float) -> Metric:
    meaning = f"Detection cost of log-likelihood ratios at the Bayes threshold for a target prior of {prior}."
    return _loss(f"act_dcf_{prior}", f"actDCF {prior}", meaning, 0.02, unit="cost", highest=None)


EER = _loss(
    "eer",
    "EER",
    "Error rate where misses equal false alarms. For a mask, of one fixed speaker model.",
    role="headline",
    leads="speaker",
    tasks=("mask", "speaker"),
    version=2,
)
SPEAKER_METRICS = (
    EER,
    _min_dcf(PRIORS[0], role="headline"),
    _metric(
        name="identification_accuracy",
        label="Identification",
        direction="higher",
        meaning="Share of enrolled speakers' utterances whose best-scoring model is their own.",
        role="headline",
        tolerance=0.01,
    ),
    _min_dcf(PRIORS[1]),
    _loss("eer_rocch", "ROCCH EER", "EER of the convex hull of the ROC."),
    _loss(
        MISS_AT_FIXED_FALSE_ALARM,
        f"Miss at {FIXED_FALSE_ALARM:.0%} FA",
        f"Lowest miss rate with at most {FIXED_FALSE_ALARM:.0%} false alarms.",
        0.02,
    ),
    _loss(
        "open_set_eer",
        "Open-set EER",
        "Rate at which enrolled speakers are rejected or misnamed as often as strangers are accepted.",
    ),
    *map(_act_dcf, PRIORS),
    _loss(
        "cllr",
        "Cllr",
        "Cost of log-likelihood ratios over all priors. Always answering 0 costs 1.",
        0.02,
        unit="bits",
        highest=None,
        gated=True,
        universal=False,
    ),
    _loss("min_cllr", "minCllr", "Cllr after the best calibration of these very scores.", 0.02, unit="bits"),
    # Either rate can be bought with the other, so neither ranks systems alone.
    _metric(
        name="miss_at_clean_threshold",
        label="Miss, clean threshold",
        direction="none",
        meaning="Miss rate at the threshold that gives the EER on clean speech.",
    ),
    _metric(
        name="false_alarm_at_clean_threshold",
        label="FA, clean threshold",
        direction="none",
        meaning="False-alarm rate at the threshold that gives the EER on clean speech.",
    ),
    _metric(
        name="error_concentration",
        label="Error concentration",
        direction="none",
        meaning="Share of the errors at the EER threshold that fall on the worst fifth of the speakers.",
    ),
    _loss("eer_female", "EER, female", "EER on the trials in which both speakers are female."),
    _loss("eer_male", "EER, male", "EER on the trials in which both speakers are male."),
    _loss(
        "wrong_phrase_eer",
        "Wrong-phrase EER",
        "EER of the targets against the right speaker saying another phrase.",
    ),
    _loss(
        "wrong_phrase_accepted",
        "Wrong phrase accepted",
        "How often the right speaker saying another phrase is accepted at the EER threshold.",
        prominent=True,
    ),
)
