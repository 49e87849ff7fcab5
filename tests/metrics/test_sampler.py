import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.mask.clustering import clustering
from pytest_maskbench.metrics.mask.sampler import sample_mask
from pytest_maskbench.metrics.waveform.stoi import stoi
from tests.mask_material import GRID, RATE, draw, noise, scenes

IDEAL = np.kron(noise(8, 20) > 0.3, np.ones((4, 10), bool))
rates = st.sampled_from([0, 1]) | st.floats(0, 1)


@given(rates, rates, st.floats(0.8, 2.5), st.integers(0, 1), st.integers(0, 1), st.integers(0, 99))
def test_realised_rates_are_those_asked_for(alpha, beta, gamma, fewer_channels, fewer_frames, seed):
    ideal = IDEAL[fewer_channels:, fewer_frames:]
    mask = sample_mask(ideal, alpha=alpha, beta=beta, gamma=gamma, seed=seed)
    for realised, rate in ((mask[~ideal].mean(), alpha), ((~mask[ideal]).mean(), beta)):
        assert realised == pytest.approx(rate, abs=0 if rate in (0, 1) else 0.01)


@pytest.mark.parametrize("gamma", [1, 1.5, 2, 2.5])
@pytest.mark.parametrize(("alpha", "beta"), [(0.1, 0.2), (0, 0.6), (0.2, 0)])
def test_gamma_is_recovered_from_twenty_masks(real_data, gamma, alpha, beta):
    ideals, rng = [scene.ideal() for scene in scenes(real_data)] * 2, np.random.default_rng(0)
    masks = [sample_mask(ideal, alpha=alpha, beta=beta, gamma=gamma, seed=rng) for ideal in ideals]
    assert clustering(ideals, masks).gamma == pytest.approx(gamma, abs=0.03)


def test_clustered_misses_lower_stoi_at_equal_hit_minus_fa(real_data):
    def mean_stoi(gamma):
        scores = []
        for scene in scenes(real_data):
            mask = sample_mask(scene.ideal(), alpha=0, beta=0.6, gamma=gamma, seed=0)
            scores.append(stoi(scene.speech, GRID.apply(scene.mixture, mask), RATE))
        return np.mean(scores)

    assert mean_stoi(2.5) < mean_stoi(1) - 0.05


def test_the_seed_fixes_the_mask():
    first, again, other = (
        sample_mask(IDEAL, alpha=0.1, beta=0.2, gamma=2, seed=seed)
        for seed in (7, np.random.default_rng(7), 8)
    )
    np.testing.assert_array_equal(first, again)
    assert (first != other).mean() > 0.1


def test_a_rate_without_its_class_is_ignored():
    mask = sample_mask(np.zeros((30, 100)), alpha=0.3, beta=0.5, gamma=1.5, seed=0)
    assert mask.mean() == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("ideal", "options", "message"),
    [
        (IDEAL, {"alpha": 20}, "fractions"),
        (IDEAL, {"beta": np.nan}, "fractions"),
        (IDEAL, {"gamma": 0}, "positive"),
        (draw("##..", "##.."), {}, "only 4 units"),
        (np.zeros((1, 200)), {"alpha": 0.1, "gamma": 1e-30}, "No mask of shape"),
    ],
)
def test_what_cannot_be_drawn_is_refused(ideal, options, message):
    with pytest.raises(InputError, match=message):
        sample_mask(ideal, **{"alpha": 0.1, "beta": 0.2, "gamma": 2, "seed": 0} | options)
