import numpy as np
import pytest

from pytest_maskbench.dsp.carrying import carried
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.stft import STFT
from tests.mask_material import noise


@pytest.mark.parametrize("hop", [64, 256])
def test_a_carried_gain_is_the_quantile_of_the_gains_weighted_by_energy(hop):
    grid, onto, samples = STFT(512, hop), Gammatone(12), noise(1700)
    energy = grid.energy(samples)
    gains = np.random.default_rng(1).normal(size=energy.shape).astype(np.float32)
    hertz, times = np.arange(257) * 31.25, np.arange(energy.shape[1]) * hop / 160
    expected = np.empty(onto.shape(len(samples)))
    for channel, frame in np.ndindex(expected.shape):
        centre = onto.centres[channel]
        power = (1 + ((hertz - centre) / (1.019 * 24.7 * (1 + 0.00437 * centre))) ** 2) ** -4
        nearness = np.maximum(0, 1 - abs(times - frame) / max(1.5, 2 * hop / 160))
        weights = energy * np.outer(power * (power > power.max() / 1000), nearness)
        expected[channel, frame] = np.quantile(gains, 0.76, weights=weights, method="inverted_cdf")
    np.testing.assert_array_equal(carried(gains, energy, grid, 16_000, onto, 11, 0.24), expected)
