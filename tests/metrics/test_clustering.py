import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from scipy.signal import convolve2d
from sklearn.linear_model import LogisticRegression

from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.clustering import clustering, fit_clustering, neighbour_counts
from pytest_maskbench.metrics.mask.mean_field import gamma_mean_field
from pytest_maskbench.metrics.mask.sampler import sample_mask
from tests.mask_material import draw, example_masks, mask_pairs, noise

IDEAL = np.kron(noise(8, 20) > 0.3, np.ones((5, 10), bool))
MASK = sample_mask(IDEAL, alpha=0.2, beta=0.3, gamma=1.8, seed=0)
HALVES = np.indices((20, 40))[1] < 20


def test_the_example_masks_have_their_known_gammas(real_data):
    assert astuple(clustering(*example_masks(real_data))) == pytest.approx((1.587, 1.474, 1.717), abs=5e-4)


def test_the_mean_field_gamma_of_the_example_masks_is_the_published_one(real_data):
    gamma = gamma_mean_field(*example_masks(real_data))
    assert round(gamma, 1) == 1.9
    assert gamma == pytest.approx(1.897, abs=0.01)  # from a line search, which stops a little short


@pytest.mark.parametrize(("gamma", "reads"), [(1, 1), (1.5, 1.83)])
def test_the_mean_field_gamma_has_its_known_bias(real_data, gamma, reads):
    ideals = list(example_masks(real_data)[0].flat)
    masks = [sample_mask(ideal, alpha=0.1, beta=0.2, gamma=gamma, seed=i) for i, ideal in enumerate(ideals)]
    assert gamma_mean_field(ideals, masks) == pytest.approx(reads, abs=0.05)


def test_the_mean_field_gamma_cuts_masks_to_the_shortest():
    ideals, masks = [IDEAL, IDEAL[:, 120:]], [MASK, MASK[:, 120:]]
    cut = ([mask[:, :80] for mask in side] for side in (ideals, masks))
    assert gamma_mean_field(ideals, masks) == gamma_mean_field(*cut)


def test_counts_of_a_drawn_mask():
    # fmt: off
    counts = neighbour_counts(draw("##.",
                                   "..."),
                              draw("###",
                                   "..#"))
    # fmt: on
    cells = [(1, 1, 1, -1), (1, 1, 2, -1), (0, 1, 1, 1), (0, 0, -1, 1), (0, 0, 0, 1), (0, 1, -1, 1)]
    assert counts.sum() == 6
    assert [counts[y, x, 2 + time, 2 + frequency] for y, x, time, frequency in cells] == [1] * 6


@given(mask_pairs)
def test_counts_under_symmetries(pair):
    ideal, mask = pair
    counts = neighbour_counts(ideal, mask)
    np.testing.assert_array_equal(neighbour_counts(ideal[::-1, ::-1], mask[::-1, ::-1]), counts)
    np.testing.assert_array_equal(neighbour_counts(ideal.T, mask.T), counts.swapaxes(2, 3))
    np.testing.assert_array_equal(neighbour_counts(~ideal, ~mask), np.flip(counts))


@pytest.mark.parametrize("misses_only", [False, True])
def test_the_fit_is_a_logistic_regression_on_the_units_that_can_err(misses_only):
    mask = MASK & IDEAL if misses_only else MASK
    around = convolve2d(2 * mask - 1, draw(".#.", "#.#", ".#."), "same")
    used = IDEAL if misses_only else np.ones_like(IDEAL)
    regression = LogisticRegression(C=1e12, tol=1e-10).fit(np.c_[around[used], IDEAL[used]], mask[used])
    assert clustering(IDEAL, mask).gamma == pytest.approx(math.exp(regression.coef_[0, 0]), rel=1e-5)


def test_errors_that_run_along_time_raise_gamma_time_only():
    fit = clustering(IDEAL, np.repeat(noise(40, 50) > 0, 4, axis=1) ^ (noise(40, 200, seed=1) > 1.5))
    assert fit.gamma_time > 2
    assert fit.gamma_frequency == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("ideal", "mask"),
    [
        (IDEAL, IDEAL),
        (IDEAL, ~IDEAL),
        (IDEAL, np.ones_like(IDEAL)),
        (IDEAL, noise(40, 200) > 2.6),
        (np.indices((20, 40))[0] < 10, HALVES),
    ],
    ids=["no errors", "all errors", "constant", "nearly constant", "neighbours predict perfectly"],
)
def test_gamma_is_nan_where_undefined(ideal, mask):
    assert np.isnan([*astuple(clustering(ideal, mask)), gamma_mean_field(ideal, mask)]).all()


def test_a_handful_of_errors_in_a_test_set_has_no_gamma():
    ideal, chance = noise(64, 20_000) > 0, np.random.default_rng(1).random((64, 20_000))
    assert np.isnan(clustering(ideal, ideal ^ (chance < 2e-5)).gamma)
    assert clustering(ideal, ideal ^ (chance < 1e-3)).gamma == pytest.approx(1, abs=0.05)


@given(mask_pairs)
def test_tiny_masks_give_a_symmetric_answer_or_none(pair):
    ideal, mask = pair
    fit, mirrored = clustering(ideal, mask), clustering(~ideal.T, ~mask.T)
    assert (mirrored.gamma, mirrored.gamma_frequency) == pytest.approx(
        (fit.gamma, fit.gamma_time), nan_ok=True
    )


def test_a_batch_is_fitted_table_by_table():
    masks = [MASK, IDEAL, MASK & IDEAL, MASK | IDEAL]
    counts = np.array([*(neighbour_counts(IDEAL, mask) for mask in masks), *np.zeros((2, 2, 2, 5, 5))])
    expected = [clustering(IDEAL, mask).gamma_time for mask in masks] + [np.nan] * 2
    np.testing.assert_allclose(fit_clustering(counts.reshape(3, 2, 2, 2, 5, 5)).gamma_time.ravel(), expected)


def test_lists_stacks_and_nested_lists_are_all_understood():
    expected = pytest.approx(astuple(clustering(IDEAL, MASK)))
    assert astuple(clustering([IDEAL, IDEAL], np.stack([MASK, MASK]))) == expected
    assert astuple(clustering(IDEAL.tolist(), (1.0 * MASK).tolist())) == expected


@pytest.mark.parametrize(
    ("ideals", "masks", "message"),
    [
        ([IDEAL, IDEAL], [MASK], "2 ideal masks and 1 masks"),
        ([IDEAL, IDEAL], [MASK, MASK.T], "utterance 1: .*Transpose it"),
        (IDEAL, 0.5 * MASK, "Threshold it first"),
        ([], [], "expected"),
        ([IDEAL, IDEAL[1:]], [MASK, MASK[1:]], "one grid"),
    ],
)
def test_bad_input_is_refused(ideals, masks, message):
    with pytest.raises(InputError, match=message):
        gamma_mean_field(ideals, masks)
