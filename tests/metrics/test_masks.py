import math

import numpy as np
import pytest
from hypothesis import assume, given

from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.agreement import hit_and_false_alarm, hit_minus_fa, ibm_ratio, ideal_mask
from tests.mask_material import draw, example_masks, mask_pairs

# fmt: off
IDEAL = draw("##..",
             "##..")
MASK  = draw("#...",
             "###.")
# fmt: on


def test_the_ideal_mask_keeps_units_strictly_above_the_criterion():
    speech, noise = [[0.31, 0.32, 1, 0, 1]], [[1, 1, 1, 0, 0]]
    np.testing.assert_array_equal(ideal_mask(speech, noise, -5), draw(".##.#"))
    np.testing.assert_array_equal(ideal_mask(speech, noise, 0), draw("....#"))


def test_rates_of_a_drawn_mask():
    assert hit_and_false_alarm(IDEAL, MASK) == (0.75, 0.25)
    assert hit_minus_fa(IDEAL, MASK) == 0.75 - 0.25


def test_the_example_masks_have_their_known_rates(real_data):
    hit, false_alarm = hit_and_false_alarm(
        *(np.hstack(list(cells.flat)) for cells in example_masks(real_data))
    )
    assert (false_alarm, 1 - hit) == pytest.approx((0.2020, 0.4980), abs=5e-5)


def test_soft_gains_are_thresholded():
    gains = np.where(IDEAL, 0.4, 0.1)
    assert hit_minus_fa(IDEAL, gains) == 0
    assert hit_minus_fa(IDEAL, gains, threshold=0.24) == 1


@given(mask_pairs)
def test_hit_minus_fa_under_symmetries(pair):
    ideal, mask = pair
    assume(ideal.any() and not ideal.all())
    value = hit_minus_fa(ideal, mask)
    assert hit_minus_fa(ideal, ideal) == 1
    assert hit_minus_fa(ideal, np.ones(ideal.shape)) == 0
    assert hit_minus_fa(ideal, ~mask) == pytest.approx(-value)
    assert hit_minus_fa(~ideal, ~mask) == pytest.approx(value)
    assert hit_minus_fa(ideal.T[::-1], mask.T[::-1]) == value


def test_a_rate_without_its_class_is_undefined():
    hit, false_alarm = hit_and_false_alarm(draw("...."), draw("#..."))
    assert math.isnan(hit)
    assert false_alarm == 0.25
    with pytest.raises(InputError, match="all zeros, so H-FA is undefined"):
        hit_minus_fa(draw("...."), draw("#..."))


def test_ibm_ratio():
    assert ibm_ratio(IDEAL, MASK) == 3 / (3 + 2)
    assert ibm_ratio(IDEAL, IDEAL) == 1
    assert ibm_ratio(IDEAL, ~IDEAL) == 0
    assert ibm_ratio(draw("#."), [[0.75, 0.5]]) == 0.75 / (0.75 + 0.25 + 0.5)
    assert math.isnan(ibm_ratio(draw(".."), draw("..")))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hit_minus_fa(IDEAL, MASK.T), "Transpose it"),
        (lambda: hit_minus_fa(IDEAL, MASK[:1]), r"shape \(1, 4\), expected \(2, 4\)"),
        (lambda: hit_minus_fa(0.7 * MASK, IDEAL), "ideal has values other than 0 and 1"),
        (lambda: hit_minus_fa(IDEAL, MASK * np.nan), "mask has NaN"),
        (lambda: hit_minus_fa(IDEAL, MASK * 1.0, threshold=np.nan), "threshold"),
        (lambda: hit_and_false_alarm(IDEAL, 0.7 * MASK), "Threshold it first"),
        (lambda: ideal_mask([[-30.0]], [[-20.0]], -5), "not decibels"),
        (lambda: ideal_mask(np.ones((2, 3)), np.ones((2, 1)), -5), "one grid"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
