import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_maskbench.metrics.mask.agreement import hit_minus_fa
from pytest_maskbench.metrics.waveform.derived import derived_mask
from tests.mask_material import GRID, draw, noise, scenes


def with_random_misses(scene):
    ideal = scene.ideal()
    return GRID.apply(scene.mixture, ideal & (np.random.default_rng(0).random(ideal.shape) > 0.4))


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        (lambda scene: scene.speech, 0.96),
        (lambda scene: scene.masked(), 0.92),
        (with_random_misses, 0.85),
    ],
    ids=["clean speech", "ideal mask", "40% random misses"],
)
def test_hit_minus_fa_in_babble_agrees_with_an_independent_prototype(real_data, system, expected):
    values = [
        hit_minus_fa(scene.ideal(), derived_mask(GRID.energy(system(scene)), GRID.energy(scene.mixture), -5))
        for scene in scenes(real_data)
    ]
    assert np.mean(values) == pytest.approx(expected, abs=0.02)


@given(st.floats(1e-6, 32768))
def test_the_mixture_at_any_gain_keeps_every_unit_even_through_silence(gain):
    mixture = np.r_[np.zeros(800), noise(800), np.zeros(8000)]
    assert derived_mask(GRID.energy(gain * mixture), GRID.energy(mixture), -5).all()


def test_units_are_kept_above_the_share_of_speech_at_the_criterion():
    output = 7 * np.array([[0.23, 0.25, 0.49, 0.51, 900] + [1] * 35])
    np.testing.assert_array_equal(derived_mask(output, np.ones((1, 40)), -5)[:, :6], draw(".#####"))
    np.testing.assert_array_equal(derived_mask(output, np.ones((1, 40)), 0)[:, :6], draw("...###"))


def test_silent_output_keeps_nothing():
    assert not derived_mask(np.zeros((2, 2)), [[1, 0], [1, 1]], -5).any()
