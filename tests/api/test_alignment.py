"""Level, polarity, delay, rate and grid are no part of a score."""

import numpy as np
import pystoi
import pytest
import scipy.signal
import soundfile

import pytest_maskbench as mb
from tests.systems import values


def ones(mixture):
    return np.ones(mixture.energy.shape)


def test_a_system_that_does_nothing_scores_as_the_mixture(real_speech):
    @mb.enhancer(params={"gain": [1e-20, -3e4]})
    def scaled(mixture, gain):
        return gain * np.pad(mixture.samples, (320, 0))[None]

    pcm = mb.enhancer(lambda mixture: (mixture.samples * 32767).astype(np.int16), name="pcm")
    mb.mask_estimator(ones, name="stft", grid=mb.STFT(n_fft=400, hop=160))
    mb.mask_estimator(ones, name="narrow", grid=mb.Gammatone(channels=32, low=80, high=3700))
    mb.mask_estimator(ones, name="fast", grid=mb.STFT(n_fft=1024, hop=480), rate=48_000)
    result = mb.evaluate([scaled, pcm, ones], real_speech)
    for metric, tolerance in (("stoi", 5e-4), ("si_sdr", 0.05)):
        found = values(result, metric)
        assert np.allclose(found, found["unprocessed"], atol=tolerance)
    assert values(result, "hit_minus_fa").dropna().to_dict() == dict.fromkeys(
        ["fast", "narrow", "stft", "unprocessed"], 0
    )
    names = ["scaled(gain=1e-20)", "scaled(gain=-30000.0)", "pcm", "stft"]
    assert list(values(result, "output_delay_ms")[names]) == [20, 20, 0, 0]
    assert np.allclose(values(result, "output_level_db")[names], [-400, 20 * np.log10(3e4), 0, 0], atol=0.01)


def test_late_outputs_score_as_if_on_time(real_speech):
    @mb.enhancer(oracle=True)
    def half_sample(mixture):
        return scipy.signal.resample(
            np.pad(mixture.oracle.speech, (1, 999)), 2 * len(mixture.samples) + 2000
        )[1::2]

    @mb.enhancer(oracle=True, params={"lag": [0, 320]})
    def new_phase(mixture, lag):
        frames = {"nperseg": 512, "noverlap": 384}
        size = abs(scipy.signal.stft(mixture.oracle.speech, **frames)[2])
        phase = mixture.rng.uniform(0, 2 * np.pi, size.shape)
        for _ in range(4):
            output = scipy.signal.istft(size * np.exp(1j * phase), **frames)[1]
            phase = np.angle(scipy.signal.stft(output, **frames)[2])
        return np.pad(output[: len(mixture.samples)], (lag, 0))

    @mb.enhancer(oracle=True, rate=48_000)
    def cut_off(mixture):
        return np.pad(mixture.oracle.speech, (19_200, 0))[: len(mixture.samples)]

    @mb.metric(direction="higher")
    def mine(clean, processed, rate):
        return pystoi.stoi(clean, processed, rate)

    result = mb.evaluate([half_sample, new_phase, cut_off], real_speech)
    stoi = values(result, "stoi")
    assert values(result, "si_sdr")["half_sample"] > 40
    assert stoi["new_phase(lag=320)"] == pytest.approx(stoi["new_phase(lag=0)"], abs=1e-3)
    # Its last 0.4 s never came out, and would read as lost speech.
    assert min(stoi["cut_off"], values(result, "estoi")["cut_off"]) > 0.999
    assert values(mb.evaluate([cut_off, mine], real_speech), "mine")["cut_off"] > 0.999
    assert "cut_off: 400.0 ms late" in repr(result)


def test_a_loud_reflection_is_not_taken_for_a_delay(real_data, tmp_path):
    rng = np.random.default_rng(0)
    for number, path in enumerate(sorted(real_data.glob("voicebank/clean/*.wav"))):
        speech, rate = soundfile.read(path)
        room = 0.02 * rng.standard_normal(4000) * np.exp(-np.arange(4000) / 800)
        room[[0, 12]] = 1, 1.3 if number % 2 else 0.5
        (tmp_path / "noisy").mkdir(exist_ok=True)
        soundfile.write(
            tmp_path / "noisy" / path.name, 0.4 * np.convolve(speech, room)[: len(speech)], rate, "FLOAT"
        )
    (tmp_path / "suite.yaml").write_text(f"speech: {{path: {real_data}/voicebank/clean, noisy: noisy}}")
    perfect = mb.enhancer(lambda mixture: mixture.oracle.speech, oracle=True, name="perfect")
    same = mb.enhancer(lambda mixture: mixture.samples, name="same")
    found = values(mb.evaluate([perfect, same], tmp_path / "suite.yaml"), "si_sdr")
    assert (found["perfect"], found["same"]) == (100, pytest.approx(found["unprocessed"], abs=1e-4))


@pytest.mark.parametrize("gain", [1, -0.3])
def test_an_untouched_copy_is_measured_on_the_mixtures_own_samples(one_condition, gain):
    @mb.metric(direction="lower")
    def changed(clean, processed, rate, mixture):
        return np.count_nonzero(processed != mixture)

    copy = mb.enhancer(lambda mixture: mixture.samples * gain, name="copy")
    assert not mb.evaluate(copy, one_condition, metrics=changed).utterances.changed.any()
