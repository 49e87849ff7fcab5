"""Detection costs, and the cost of log-likelihood ratios: as they are, and at best."""

from functools import partial

import numpy as np

from pytest_maskbench.metrics.speaker.detection import bits_lost
from pytest_maskbench.metrics.speaker.measure import CurveMeasure, SpeakerMeasure, speaker_metric
from pytest_maskbench.metrics.speaker.trial_analysis import Scored
from pytest_maskbench.stats.error_curve import Costs
from pytest_maskbench.stats.estimate import Estimate

PRIORS = (0.05, 0.01)
_cost = partial(speaker_metric, unit="cost", tolerance=0.02)
_bits = partial(_cost, unit="bits")


def _min_dcf(prior: float, role: str) -> CurveMeasure:
    meaning = f"Least detection cost over thresholds, at a target prior of {prior}. Rejecting all costs 1."
    return CurveMeasure(
        _cost(f"min_dcf_{prior}", f"minDCF {prior}", meaning, role=role),
        lambda curve: curve.min_dcf(Costs(prior)),
        lambda trials, columns: trials.estimate_of_minimum(columns, Costs(prior)),
    )


def _act_dcf(prior: float) -> SpeakerMeasure:
    meaning = f"Detection cost of log-likelihood ratios at the Bayes threshold for a target prior of {prior}."
    costs = Costs(prior)
    return SpeakerMeasure(
        _cost(f"act_dcf_{prior}", f"actDCF {prior}", meaning, highest=None),
        lambda scored: scored.trials.estimate(costs.dcf(*scored.errors_at(costs.bayes_threshold))),
        needs_llr=True,
    )


def _cllr(scored: Scored) -> Estimate:
    trials, scores = scored.trials, scored.scores
    lost = trials.class_means(bits_lost(np.where(trials.target, scores, -scores)))
    return trials.estimate(np.mean(lost, axis=0))


MIN_DCF, MIN_DCF_OF_RARE_TARGETS = _min_dcf(PRIORS[0], "headline"), _min_dcf(PRIORS[1], "ranked")
ACT_DCF, ACT_DCF_OF_RARE_TARGETS = map(_act_dcf, PRIORS)
_MEANING = "Cost of log-likelihood ratios over all priors. Always answering 0 costs 1."
CLLR = SpeakerMeasure(
    _bits("cllr", "Cllr", _MEANING, highest=None, gated=True, universal=False), _cllr, needs_llr=True
)
MIN_CLLR = CurveMeasure(
    _bits("min_cllr", "minCllr", "Cllr after the best calibration of these very scores."),
    lambda curve: curve.hull().cllr(),
    lambda trials, columns: trials.estimate(columns, events=trials.class_sizes[0]),
    needs_llr=True,
)
