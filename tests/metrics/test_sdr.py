import numpy as np
import pytest
from fast_bss_eval.numpy import si_sdr as independent_si_sdr
from hypothesis import given
from hypothesis import strategies as st

from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.waveform.sdr import si_sdr
from tests.mask_material import noise, scenes


def test_real_speech_scores_as_in_fast_bss_eval(real_data):
    scene = scenes(real_data)[0]
    for output in (scene.mixture, scene.masked().astype(float), scene.speech + 0.01):
        (expected,) = independent_si_sdr(scene.speech[None], output[None])
        assert si_sdr(scene.speech, output) == pytest.approx(expected, abs=1e-6)


@given(st.floats(-90, 90), st.floats(1e-6, 32768))
def test_orthogonal_distortion_reads_as_its_level_at_any_gain(snr_db, gain):
    phase = 2 * np.pi * np.arange(400) / 40
    output = -gain * (np.sin(phase) + 10 ** (-snr_db / 20) * np.cos(phase))
    assert si_sdr(np.sin(phase), output) == pytest.approx(snr_db, abs=1e-3)


def test_silence_and_perfection_stay_finite():
    assert si_sdr(noise(100), np.zeros(100)) == -100
    assert si_sdr(noise(100), -3 * noise(100)) == pytest.approx(100)


@pytest.mark.parametrize(
    ("clean", "message"), [(np.zeros(100), "clean is silent"), (noise(99), "one length")]
)
def test_an_unusable_reference_is_refused(clean, message):
    with pytest.raises(InputError, match=message):
        si_sdr(clean, noise(100))
