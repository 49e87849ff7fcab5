"""Noise, mixing, channels and resampling, against their definitions."""

import numpy as np
import pytest
from scipy.signal import welch

from pytest_maskbench.dsp import channels, mixing, noise
from pytest_maskbench.dsp.resampling import resample

RATE = 16_000


def tone(hertz, rate=RATE, seconds=1):
    return np.sin(2 * np.pi * hertz * np.arange(rate * seconds) / rate).astype(np.float32)


def decibels(output, given):
    middle = slice(len(given) // 4, -len(given) // 4)
    return 10 * np.log10(np.mean(output[middle] ** 2) / np.mean(given[middle] ** 2))


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 48_000])
def test_resampling_keeps_a_tone_in_time(rate):
    assert decibels(resample(tone(3900), RATE, rate) - tone(3900, rate), tone(3900, rate)) < -45


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_up_and_down_again_keeps_the_whole_band(rate):
    white = np.random.default_rng(0).standard_normal(20_001).astype(np.float32)
    back = resample(resample(white, RATE, rate), rate, RATE)[: len(white)]
    assert decibels(back - white, white) < -60


def test_rumble_goes_and_speech_stays():
    assert decibels(mixing.remove_rumble(tone(20), RATE), tone(20)) < -50
    assert decibels(mixing.remove_rumble(tone(200), RATE) - tone(200), tone(200)) < -60


def test_a_peak_lowers_the_level_instead_of_clipping():
    assert mixing.rms(mixing.at_level(tone(440), -26)) == pytest.approx(10 ** (-26 / 20))
    click = np.r_[1.0, np.zeros(RATE)]
    assert mixing.at_level(click, -26).max() == pytest.approx(0.99)


@pytest.mark.parametrize(("hertz", "low", "high"), [(100, -200, -30), (1000, -0.2, 0.2), (5000, -200, -40)])
def test_the_telephone_band(hertz, low, high):
    assert low < decibels(channels.telephone(0.1 * tone(hertz), RATE), 0.1 * tone(hertz)) < high


@pytest.mark.parametrize("rate", [8000, 16_000, 48_000])
def test_the_room_has_its_reverberation_time(rate):
    """T30 of ISO 3382: a line through the backward integral, from 5 to 35 dB down."""
    response = channels.room_response(rate, np.random.default_rng(0))
    remaining = 10 * np.log10(np.cumsum(response[::-1] ** 2)[::-1] / np.sum(response**2))
    fitted = np.flatnonzero((remaining < -5) & (remaining > -35))
    assert -60 / np.polyfit(fitted / rate, remaining[fitted], 1)[0] == pytest.approx(0.6, rel=0.05)
    assert np.sum(response[1:] ** 2) == pytest.approx(response[0] ** 2)


@pytest.mark.parametrize(("t60", "seconds"), [(0.05, 1), (0.3, 0.25), (1, 0.25), (1, 10), (6, 8)])
@pytest.mark.parametrize("silence", [0, 2])
def test_a_response_dies_away_even_if_late_noisy_or_cut_short(t60, seconds, silence):
    rng, time = np.random.default_rng(0), np.arange(seconds * RATE) / RATE
    response = np.r_[np.zeros(silence * RATE), 5, rng.standard_normal(len(time)) * 10 ** (-3 * time / t60)]
    assert channels.dies_away(response + 0.003 * rng.standard_normal(len(response)), RATE)


@pytest.mark.parametrize("seconds", [0.5, 2, 30])
def test_lasting_noise_does_not_die_away(seconds):
    draws = np.random.default_rng(0).standard_normal((10, int(seconds * RATE)))
    assert not any(channels.dies_away(draw, RATE) for draw in draws)


def test_a_room_response_adds_no_delay():
    assert channels.reverberate(tone(440), np.r_[np.zeros(99), 1]) == pytest.approx(tone(440), abs=1e-6)


def test_speech_shaped_noise_has_the_spectrum_of_its_speech():
    rng = np.random.default_rng(0)
    coloured = np.convolve(rng.standard_normal(20 * RATE), [1, 0.9], "same").astype(np.float32)
    shaped = noise.speech_shaped([coloured], 20 * RATE, RATE, rng)
    difference = 10 * np.log10(welch(shaped)[1] / welch(coloured)[1])[2:-2]
    assert np.ptp(difference) < 1.5


def test_babble_holds_every_talker():
    total = noise.babble([tone(500), tone(1000), tone(2000)], RATE, np.random.default_rng(0), talkers=3)
    assert np.abs(np.fft.rfft(total))[[500, 1000, 2000]] == pytest.approx(RATE / 2, rel=1e-3)
