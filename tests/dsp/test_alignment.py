from functools import cache

import numpy as np
import pytest
import soxr
from scipy import signal

from pytest_maskbench.dsp.alignment import advanced, system_delay
from pytest_maskbench.errors import InputError
from tests.mask_material import RATE, error_db, noise, scenes

FRAMES = {"nperseg": 512, "noverlap": 384}


def late(samples, lag):
    """By a long windowed sinc, and cut at the input's end as a streaming system's output is."""
    taps = np.arange(-8000, 8001)
    kernel = np.sinc(taps - lag) * np.hanning(len(taps)) if lag % 1 else 1.0 * (taps == lag)
    return signal.fftconvolve(samples, kernel, "same")


def new_phase(samples, iterations=8):
    magnitude = abs(signal.stft(samples, **FRAMES)[2])
    phase = 7 * noise(*magnitude.shape)
    for _ in range(iterations):
        output = signal.istft(magnitude * np.exp(1j * phase), **FRAMES)[1]
        phase = np.angle(signal.stft(output, **FRAMES)[2])
    return output


def stft_masked(scene):
    speech, babble = (signal.stft(part, **FRAMES)[2] for part in (scene.speech, scene.babble))
    return signal.istft((speech + babble) * (abs(speech) > abs(babble)), **FRAMES)[1]


OLD_PHASE = {
    "mixture": lambda scene: scene.mixture,
    "clean": lambda scene: scene.speech,
    "STFT mask": stft_masked,
    "gammatone mask": lambda scene: scene.masked(),
}
NEW_PHASE = {
    "Griffin-Lim": lambda scene: new_phase(scene.speech),
    "random phase": lambda scene: new_phase(scene.speech, iterations=1),
    "Griffin-Lim of the mixture": lambda scene: new_phase(scene.mixture),
}
EQUALISERS = {
    "pre-emphasis": ([1, -0.97], [1]),
    "difference": ([1, -1], [1]),
    "de-emphasis": ([1], [1, -0.9]),
    "store": ([1, -0.5], [1, -0.2]),
    "high-pass": signal.butter(4, 300, "high", fs=RATE),
    "notch": signal.iirnotch(1000, 1, fs=RATE),
}


@cache
def outputs(real_data, kind):
    return [(OLD_PHASE | NEW_PHASE)[kind](scene) for scene in scenes(real_data)[:4]]


def delay_of(real_data, returned):
    probes = zip(scenes(real_data), returned, strict=False)
    return system_delay([(scene.speech, scene.mixture, output) for scene, output in probes], RATE)


@pytest.mark.parametrize("lag", [0, 1, -7, 320, 7999])
@pytest.mark.parametrize("kind", OLD_PHASE)
def test_no_delay_and_whole_samples_are_exact(real_data, kind, lag):
    gains = [1, -1e-20, 3e4, -1]
    returned = [gain * late(x, lag) for gain, x in zip(gains, outputs(real_data, kind), strict=True)]
    assert delay_of(real_data, returned) == lag / RATE


@pytest.mark.parametrize("lag", [0.1, 0.5, -37.3])
@pytest.mark.parametrize("kind", OLD_PHASE)
def test_a_fraction_of_a_sample_is_measured(real_data, kind, lag):
    returned = [late(output, lag) for output in outputs(real_data, kind)]
    assert delay_of(real_data, returned) * RATE == pytest.approx(lag, abs=0.005)


@pytest.mark.parametrize("kind", NEW_PHASE)
def test_new_phase_is_measured_from_envelopes(real_data, kind):
    assert delay_of(real_data, outputs(real_data, kind)) == 0
    for lag in (320, -800):
        assert delay_of(real_data, [late(output, lag) for output in outputs(real_data, kind)]) == lag / RATE


@pytest.mark.parametrize("name", EQUALISERS)
@pytest.mark.parametrize("kind", ["mixture", "STFT mask"])
def test_an_equaliser_is_no_delay(real_data, kind, name):
    assert delay_of(real_data, [signal.lfilter(*EQUALISERS[name], x) for x in outputs(real_data, kind)]) == 0


@pytest.mark.parametrize("lag", [0, 160])
@pytest.mark.parametrize("returned", [0, 1], ids=["clean", "mixture"])
def test_a_loud_reflection_is_no_delay(real_data, returned, lag):
    room = 0.02 * noise(4000) * np.exp(-np.arange(4000) / 800)
    room[[0, 12]] = 1, 1.3
    pairs = [(x, signal.fftconvolve(x, room)[: len(x)]) for x in outputs(real_data, "clean")]
    assert system_delay([(*pair, late(pair[returned], lag)) for pair in pairs], RATE) == lag / RATE


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000])
@pytest.mark.parametrize("kind", ["clean", "Griffin-Lim"])
def test_other_rates(real_data, kind, rate):
    probes = [
        [soxr.resample(x, RATE, rate) for x in (scene.speech, scene.mixture, late(output, 320))]
        for scene, output in zip(scenes(real_data), outputs(real_data, kind), strict=False)
    ]
    assert system_delay(probes, rate) == 0.02


@pytest.mark.parametrize("kind", ["clean", "Griffin-Lim"])
def test_outputs_without_the_speech_are_passed_over(real_data, kind):
    first, _, third, _ = outputs(real_data, kind)
    useless = [np.zeros(40_000), noise(40_000), third, np.ones(3), np.sin(0.1 * np.arange(40_000))]
    assert delay_of(real_data, [late(first, 320), *useless]) == 0.02
    assert delay_of(real_data, useless[:2] + useless[3:]) == 0


@pytest.mark.parametrize("kind", ["mixture", "Griffin-Lim"])
def test_a_long_or_varying_delay_is_refused(real_data, kind):
    *others, last = outputs(real_data, kind)
    with pytest.raises(InputError, match=r"output is 0\.70 s late"):
        delay_of(real_data, [np.pad(output, (11_200, 0)) for output in others])
    with pytest.raises(InputError, match=r"is (29|30)\.\d ms late, but was -?0\.\d ms late before"):
        delay_of(real_data, [*others, late(last, 480)])
    assert delay_of(real_data, [*others, late(last, 160)]) == 0


@pytest.mark.parametrize(
    ("lag", "length", "expected", "present"),
    [
        (0, 4, [1, 2, 3, 4], slice(0, 4)),
        (0, 3, [1, 2, 3], slice(0, 3)),
        (1, 3, [2, 3, 4], slice(0, 3)),
        (3, 4, [4, 0, 0, 0], slice(0, 1)),
        (-1, 4, [0, 1, 2, 3], slice(1, 4)),
        (-1, 6, [0, 1, 2, 3, 4, 0], slice(1, 5)),
        (9, 2, [0, 0], slice(0, 0)),
        (-9, 2, [0, 0], slice(2, 2)),
    ],
)
def test_whole_samples_are_only_moved(lag, length, expected, present):
    samples, part = advanced(np.float32([1, 2, 3, 4]), lag / 44_100, 44_100, length)
    assert (samples.tolist(), samples.dtype, part) == (expected, np.float32, present)


@pytest.mark.parametrize(("lag", "start", "cut"), [(0.5, 0, 1), (320.25, 0, 321), (-2.5, 3, 0)])
def test_a_fraction_of_a_sample_is_removed(real_data, lag, start, cut):
    speech = scenes(real_data)[0].speech.astype(np.float32)
    samples, present = advanced(late(speech, lag).astype(np.float32), lag / RATE, RATE, len(speech))
    assert (len(samples), samples.dtype, present) == (
        len(speech),
        np.float32,
        slice(start, len(speech) - cut),
    )
    assert error_db(samples[present], speech[present]) < -40
