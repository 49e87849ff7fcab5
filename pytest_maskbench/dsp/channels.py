"""What a telephone line and a room do to speech. Both keep its length and its timing."""

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.dsp.resampling import resample, to_length

TELEPHONE_RATE = 8000
TELEPHONE_BAND_HZ = (300, 3400)
MU = 255
REVERBERATION_SECONDS = 0.6
FIRST_REFLECTION_SECONDS = 0.003
EARLY_SECONDS = 0.05
# A response has this share of its energy from just before its peak to a second after it.
RESPONSE_SHARE, BEFORE_PEAK_SECONDS = 0.75, 0.1


def telephone(samples: Floats, rate: int) -> Floats:
    """300 to 3400 Hz, sampled at 8 kHz, through 8-bit mu-law companding."""
    from scipy.signal import butter, sosfiltfilt

    band = butter(4, TELEPHONE_BAND_HZ, "bandpass", fs=TELEPHONE_RATE, output="sos")
    line = sosfiltfilt(band, resample(samples, rate, TELEPHONE_RATE))
    codes = np.round(127 * np.log1p(MU * np.minimum(np.abs(line), 1)) / np.log1p(MU))
    decoded = np.sign(line) * np.expm1(codes / 127 * np.log1p(MU)) / MU
    return to_length(resample(decoded, TELEPHONE_RATE, rate), len(samples))


def room_response(rate: int, rng: np.random.Generator) -> Floats:
    """A direct path, then noise of equal energy that decays by 60 dB in 0.6 s."""
    time = np.arange(round(REVERBERATION_SECONDS * rate)) / rate
    tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / REVERBERATION_SECONDS)
    tail[time < FIRST_REFLECTION_SECONDS] = 0
    response = tail / (rms(tail) * np.sqrt(len(tail)))
    response[0] = 1
    return response


def early_part(response: Floats, rate: int) -> Floats:
    """The direct sound and the 50 ms after it, which listeners hear as one."""
    return response[: int(np.abs(response).argmax()) + round(EARLY_SECONDS * rate) + 1]


def dies_away(samples: Floats, rate: int) -> bool:
    """As a room's response does, and lasting noise does not. A short file must do so in half its length."""
    power = np.square(samples, dtype=np.float64)
    peak = int(power.argmax())
    start, stop = peak - round(BEFORE_PEAK_SECONDS * rate), peak + min(rate, (len(power) - peak) // 2)
    return bool(power[max(start, 0) : stop + 1].sum() >= RESPONSE_SHARE * power.sum())


def reverberate(samples: Floats, response: Floats) -> Floats:
    """The speech in that room, with the response's strongest peak as time zero."""
    from scipy.signal import fftconvolve

    direct = int(np.abs(response).argmax())
    return fftconvolve(samples, response)[direct : direct + len(samples)].astype(np.float32)
