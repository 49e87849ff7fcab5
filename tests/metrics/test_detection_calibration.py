import numpy as np
import pytest

from pytest_maskbench.errors import InputError
from pytest_maskbench.pipelines.speaker.normalisation import cohort_moments, linear_calibration


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-4, 0.99), (300, -5e4)])
def test_calibration_recovers_true_likelihood_ratios_whatever_the_class_sizes(scale, shift):
    rng = np.random.default_rng(0)
    # Gaussians with means of plus and minus half their variance are their own log-likelihood ratios.
    targets, nontargets = rng.normal(2, 2, 20_000), rng.normal(-2, 2, 100_000)
    slope, offset = linear_calibration(scale * targets + shift, scale * nontargets + shift)
    truth = np.array([-4, 0, 4])
    assert slope * (scale * truth + shift) + offset == pytest.approx(truth, abs=0.1)


def test_separate_classes_claim_no_more_than_their_number_supports():
    slope, offset = linear_calibration(np.ones(18), np.zeros(18))
    assert [offset, slope + offset] == pytest.approx([-np.log(19), np.log(19)], abs=1e-4)


@pytest.mark.parametrize("targets", [[0.0, 1.0], [2.0, 2.0]])
def test_distances_and_constants_are_not_calibrated(targets):
    with pytest.raises(InputError, match="negate"):
        linear_calibration(np.array(targets), np.array([2.0, 2.0]))


def test_cohort_moments_keep_the_top_of_those_present():
    scores = np.array([[1, np.nan, 9, 5], [2, 0, 4, np.nan]])
    assert cohort_moments(scores, top=2).tolist() == [[7, 3], [2, 1]]
    assert cohort_moments(scores, top=9)[0].tolist() == [5, 2]


@pytest.mark.parametrize(("scores", "message"), [([1, np.nan], "fewer than two"), ([0.1] * 3, "all equal")])
def test_a_cohort_without_a_spread_is_refused(scores, message):
    with pytest.raises(InputError, match=message):
        cohort_moments(np.array(scores))
