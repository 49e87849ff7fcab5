import dataclasses

import numpy as np
import pystoi
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from pytest_maskbench.errors import InputError, TooLittleSpeechError
from pytest_maskbench.metrics.waveform.stoi import StoiReference, estoi, stoi
from tests.mask_material import RATE, noise, scenes

TIME = np.arange(RATE) / RATE
CLEAN = noise(RATE) * (1.1 + np.sin(2 * np.pi * 4 * TIME))
NOISY = CLEAN + noise(RATE, seed=1)


def assert_matches_pystoi(clean, processed, rate):
    processed = processed.astype(float)
    expected = [pystoi.stoi(clean, processed, rate, extended) for extended in (False, True)]
    assert [stoi(clean, processed, rate), estoi(clean, processed, rate)] == pytest.approx(expected, abs=1e-5)
    assert StoiReference.of(clean, rate).scores(processed) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("talker", "rate"), list(enumerate([8_000, 10_000, 16_000, 22_050, 44_100, 48_000])))
def test_real_speech_scores_as_in_pystoi(real_data, talker, rate):
    scene = scenes(real_data)[talker]
    for processed in (scene.mixture, scene.masked()):
        assert_matches_pystoi(*(soxr.resample(x, RATE, rate) for x in (scene.speech, processed)), rate)


def test_nearly_empty_bands_score_as_in_pystoi(real_data):
    lowpass = butter(10, 1000, fs=RATE, output="sos")
    for scene in scenes(real_data)[:3]:
        assert_matches_pystoi(scene.speech, sosfilt(lowpass, scene.mixture), RATE)
        assert_matches_pystoi(sosfilt(lowpass, scene.speech), scene.mixture, RATE)
        sparse = scene.masked(criterion_db=10).astype(float)
        assert stoi(scene.speech, sparse, RATE) == pytest.approx(
            pystoi.stoi(scene.speech, sparse, RATE), abs=1e-5
        )


@pytest.mark.parametrize(
    ("rate", "length"),
    [(10_000, 4097), (10_000, 5120), (10_000, 5121), (16_000, 8192), (16_000, 8193), (9_973, 9000)],
)
def test_awkward_lengths_and_rates_are_framed_as_in_pystoi(rate, length):
    assert_matches_pystoi(CLEAN[:length], NOISY[:length], rate)


@given(st.floats(1e-6, 32768), st.floats(1e-6, 32768), st.sampled_from([np.float32, np.float64]))
def test_level_and_polarity_do_not_matter(clean_level, level, dtype):
    scores = StoiReference.of(clean_level * CLEAN, RATE).scores((-level * NOISY).astype(dtype))
    assert scores == pytest.approx(StoiReference.of(CLEAN, RATE).scores(NOISY), abs=1e-6)


@pytest.mark.parametrize("level", [1e-200, 1e200])
def test_a_perfect_copy_scores_one_at_any_level(level):
    assert StoiReference.of(CLEAN, RATE).scores(level * CLEAN) == pytest.approx((1, 1))


def test_columns_and_reversed_views_score_as_in_pystoi():
    both = np.c_[CLEAN, NOISY][::-1]
    both.flags.writeable = False
    assert_matches_pystoi(both[:, 0], both[:, 1], RATE)
    assert stoi(both[:, 0], both[:, 1], RATE) == stoi(both[:, 0].copy(), both[:, 1].copy(), RATE)


def test_faint_speech_under_loud_sound_outside_the_bands_scores_as_in_pystoi():
    # A tone at half the rate, which STOI's resampling all but removes.
    processed = np.where(TIME < 0.2, NOISY, 1e-5 * NOISY) + np.cos(np.pi * RATE * TIME) * np.hanning(RATE)
    assert_matches_pystoi(CLEAN, processed, RATE)


def test_bands_that_nearly_agree_score_as_in_pystoi():
    click = 1e-8 * NOISY
    click[RATE // 2] = 1
    assert_matches_pystoi(CLEAN, click, RATE)


def test_silence_scores_zero():
    assert StoiReference.of(CLEAN, RATE).scores(np.zeros(RATE)) == (0, 0)


def test_silent_stretches_give_one_estoi_within_the_scatter_of_pystoi():
    gated = NOISY * (TIME < 0.4)
    assert estoi(CLEAN, gated, RATE) == estoi(CLEAN, gated, RATE)
    scattered = [pystoi.stoi(CLEAN, gated, RATE, extended=True) for _ in range(10)]
    assert estoi(CLEAN, gated, RATE) == pytest.approx(np.mean(scattered), abs=0.01)


def test_a_negative_score_is_kept():
    opposite = noise(RATE, seed=2) * (1.1 - np.sin(2 * np.pi * 4 * TIME))
    assert stoi(CLEAN, opposite, RATE) < -0.2
    assert_matches_pystoi(CLEAN, opposite, RATE)


@pytest.mark.parametrize("clean", [CLEAN[:1], CLEAN[:300], CLEAN[:6500], CLEAN * (TIME < 0.2), 0 * CLEAN])
def test_too_little_speech_is_an_error(clean):
    with pytest.raises(TooLittleSpeechError, match="longer utterance"):
        stoi(clean, clean, RATE)


@pytest.mark.parametrize(
    ("processed", "rate", "message"),
    [
        (NOISY[:-1], RATE, "processed has 15999 samples and clean has 16000"),
        (NOISY * np.nan, RATE, "processed has NaN"),
        (np.c_[NOISY, NOISY], RATE, "one channel"),
        (NOISY, 16, "in Hz"),
    ],
)
def test_bad_input_is_refused(processed, rate, message):
    with pytest.raises(InputError, match=message):
        estoi(CLEAN, processed, rate)


def test_a_reference_survives_a_trip_through_a_file(tmp_path):
    reference = StoiReference.of(CLEAN, RATE)
    np.savez(tmp_path / "reference.npz", **dataclasses.asdict(reference))
    with np.load(tmp_path / "reference.npz") as fields:
        loaded = StoiReference(**fields)
    assert loaded.scores(NOISY) == (reference.stoi(NOISY), reference.estoi(NOISY))
    np.testing.assert_allclose(loaded.envelopes_of(CLEAN), reference.envelopes, rtol=1e-6)
