"""Each step of STOI's front end against pystoi's, far more tightly than a score can show."""

import numpy as np
import pytest
from pystoi import utils

from pytest_maskbench.metrics.waveform.stoi import DOUBLE, SINGLE
from pytest_maskbench.metrics.waveform.stoi_bands import band_envelopes, half_frames, speech_frames
from pytest_maskbench.metrics.waveform.stoi_resampling import resample
from tests.mask_material import noise

precisions = pytest.mark.parametrize(("dtype", "error"), [(SINGLE, 3e-6), (DOUBLE, 1e-13)])


def at_peak(peak, samples):
    return samples * (peak / np.abs(samples).max())


@precisions
@pytest.mark.parametrize("rate", [1_000, 5_000, 8_000, 11_025, 12_500, 16_000, 20_000, 44_100, 96_000])
def test_resampling_is_pystois_to_the_last_sample(rate, dtype, error):
    for length in (1, 17, 881, 882, 883, 4000):
        samples = at_peak(0.75, noise(length))
        expected = utils.resample_oct(samples, 10_000, rate)
        np.testing.assert_allclose(resample(samples, rate, dtype), expected, rtol=0, atol=error)


@precisions
@pytest.mark.parametrize("frames", [31, 32, 33, 34, 49, 100])
@pytest.mark.parametrize("pause", [slice(0), slice(0, 900), slice(1500, 2400)])
def test_envelopes_are_pystois_wherever_a_batch_or_a_pause_ends(frames, pause, dtype, error):
    samples = noise(128 * (frames + 1) + 1)
    samples[pause] *= 1e-3
    samples = at_peak(0.75, samples)
    speech, _ = utils.remove_silent_frames(samples, samples, 40, 256, 128)
    bands, _ = utils.thirdoct(10_000, 512, 15, 150)
    expected = np.sqrt(bands @ np.abs(utils.stft(speech, 256, 512, overlap=2).T) ** 2)
    halves = half_frames(samples, 10_000, dtype)
    np.testing.assert_allclose(band_envelopes(halves, speech_frames(halves)), expected, error, error)


@pytest.mark.parametrize(
    ("dtype", "exponent"), [("f4", -140), ("f4", -3), ("f4", 127), ("f8", -1000), ("f8", 1023)]
)
def test_any_level_comes_to_a_peak_near_one_without_rounding(dtype, exponent):
    samples = np.array([0.25, -0.75, 0, 0.5], dtype)
    assert resample(np.ldexp(samples, exponent), 10_000, SINGLE).tolist() == samples.tolist()
