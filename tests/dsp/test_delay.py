import librosa
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfiltfilt

from pytest_maskbench.dsp.delay import find_delay
from tests.mask_material import RATE, noise, scenes

TELEPHONE = butter(8, [300, 3400], "band", fs=RATE, output="sos")
OUTPUTS = {
    "clean speech": lambda scene: scene.speech,
    "sparse mask": lambda scene: scene.masked(criterion_db=5),
    "band-limited": lambda scene: sosfiltfilt(TELEPHONE, scene.speech),
    "offset": lambda scene: scene.speech + 100,
}


def shifted(samples, lag):
    return np.pad(samples, (lag, 0), "edge") if lag >= 0 else samples[-lag:]


@given(st.integers(-4000, 4000), st.integers(6000, 14_000), st.sampled_from([-1e-6, 1, 32768]))
def test_any_lag_within_half_a_second_is_found(lag, length, gain):
    mixture = noise(10_000)
    assert find_delay(mixture, gain * shifted(mixture, lag)[:length], 8000) == lag


@pytest.mark.parametrize("rate", [16_000, 48_000])
@pytest.mark.parametrize("kind", OUTPUTS)
def test_the_lag_of_enhanced_speech_is_found(real_data, kind, rate):
    for scene, lag in zip(scenes(real_data), [0, 1, -7, 256, 961, -3000, 7000], strict=False):
        mixture, output = (soxr.resample(x, RATE, rate) for x in (scene.mixture, OUTPUTS[kind](scene)))
        # Both end on the same sample, as a streaming system's input and output do.
        assert find_delay(mixture, -shifted(output, lag)[: len(mixture)], rate) == lag


def test_unrelated_speech_and_new_phase_have_no_delay(real_data):
    rng = np.random.default_rng(0)
    for scene, other in zip(scenes(real_data), scenes(real_data)[1:], strict=False):
        magnitude = abs(librosa.stft(scene.speech, n_fft=512))
        scrambled = librosa.istft(magnitude * np.exp(2j * np.pi * rng.random(magnitude.shape)))
        assert find_delay(scene.mixture, scrambled, RATE) is None
        assert find_delay(scene.mixture, other.speech, RATE) is None


@pytest.mark.parametrize(
    "output",
    [np.zeros(8000), np.ones(8000), noise(8000, seed=1), np.sin(0.1 * np.arange(8000)), [0.5], [0, 1.0]],
)
def test_an_output_without_the_mixture_in_it_has_no_delay(output):
    assert find_delay(noise(8000), output, RATE) is None
