from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfiltfilt

import pytest_maskbench as mb
from benchmarks.listeners.studies.kressner2015 import FITTED, GRID, RATE, Errors, sentences
from pytest_maskbench.data.audio.reading import audio_files, read_audio
from pytest_maskbench.dsp.mixing import at_snr
from pytest_maskbench.dsp.noise import babble
from pytest_maskbench.dsp.resampling import resample
from pytest_maskbench.errors import InputError, TooLittleSpeechError
from pytest_maskbench.metrics.waveform.intelligibility import CEILING, ListenerReference
from pytest_maskbench.metrics.waveform.intelligibility_features import (
    Envelopes,
    likeness,
    patchiness,
    speech_lost,
)
from pytest_maskbench.metrics.waveform.stoi import StoiReference

WIDE = mb.Gammatone()


@pytest.fixture(scope="module")
def unseen(real_data):
    """One sentence of each talker that the constants were not fitted on."""
    return sentences(real_data, slice(FITTED.stop, FITTED.stop + 1))


@pytest.fixture(scope="module")
def demo():
    """Clean speech, its mixture and a masked output that scores mid-range, at 16 kHz."""
    files = audio_files(Path(mb.__file__).parent / "suites" / "demo")
    clean, *others = (read_audio(path, WIDE.rate)[0] for path in files[:: len(files) // 8])
    noise = at_snr(clean, babble(others, len(clean), np.random.default_rng(0)), -5)
    ideal = mb.ideal_mask(WIDE.energy(clean), WIDE.energy(noise), -5)
    output = WIDE.apply(clean + noise, mb.sample_mask(ideal, alpha=0.3, beta=0.3, gamma=2, seed=0))
    assert 0.1 < mb.predicted_words(clean, clean + noise, output, WIDE.rate) < 0.7
    return clean, clean + noise, output


def each(sentences, process):
    return np.array([mb.predicted_words(s.clean, s.mixture, process(s), RATE) for s in sentences])


def test_it_rises_with_snr(unseen):
    for sentence in unseen:
        mixtures = [sentence.mixture_at(snr) for snr in (-10, -5, 0, 5, 15)]
        words = [mb.predicted_words(sentence.clean, mixture, mixture, RATE) for mixture in mixtures]
        assert words == sorted(set(words))
        assert words[0] < 0.3 < 0.8 < words[-1]


def test_clean_speech_and_the_ideal_mask_are_near_the_ceiling(unseen):
    assert each(unseen, lambda s: s.clean).min() > 0.97 * CEILING
    assert each(unseen, lambda s: GRID.apply(s.mixture, s.ideal)).mean() > 0.9 * CEILING


def test_speech_without_noise_is_at_the_ceiling(demo):
    clean = demo[0]
    assert mb.predicted_words(clean, clean, clean, WIDE.rate) == pytest.approx(CEILING, abs=0.01)


@pytest.mark.parametrize(
    "process",
    [
        pytest.param(lambda s: 0 * s.mixture, id="silence"),
        pytest.param(lambda s: s.noise, id="noise"),
        pytest.param(lambda s: s.clean[::-1], id="other speech"),
        pytest.param(lambda s: GRID.apply(s.mixture, ~s.ideal), id="inverse mask"),
        pytest.param(lambda s: np.ones_like(s.mixture), id="constant"),
        pytest.param(lambda s: 1.0 * (np.arange(len(s.clean)) == s.clean.argmax()), id="click"),
    ],
)
def test_output_without_the_speech_is_near_zero(unseen, process):
    assert each(unseen, process).max() < 0.03


@pytest.mark.parametrize("band", [(80, 3700), (300, 3000)])
@pytest.mark.parametrize("errors", [Errors(1, 0, 1), Errors(0.2, 0.2, 2), Errors(0, 0.6, 1)])
def test_8_and_16_khz_agree(unseen, errors, band):
    sections = butter(8, band, "bandpass", fs=RATE, output="sos")
    for s in unseen:
        narrow = sosfiltfilt(sections, [s.clean, s.mixture, GRID.apply(s.mixture, s.mask(errors))])
        wide = [resample(signal, RATE, 16_000) for signal in narrow]
        assert mb.predicted_words(*wide, 16_000) == pytest.approx(mb.predicted_words(*narrow, RATE), abs=0.03)


def test_clustering_costs_words_on_the_standard_grid(demo):
    clean, mixture, _ = demo
    ideal = mb.ideal_mask(WIDE.energy(clean), WIDE.energy(mixture - clean), -5)
    reference = ListenerReference.of(clean, mixture, WIDE.rate)
    for rates in ({"alpha": 0.4, "beta": 0}, {"alpha": 0, "beta": 0.5}):
        masks = (mb.sample_mask(ideal, **rates, gamma=gamma, seed=0) for gamma in (1, 2.5))
        scattered, clustered = (reference.predicted_words(WIDE.apply(mixture, mask)) for mask in masks)
        assert clustered < scattered - 0.05


@pytest.mark.parametrize("which", range(3), ids=["clean", "mixture", "processed"])
@pytest.mark.parametrize("gain", [-1, 0.7, 1e-20, -3e20])
def test_no_gain_or_polarity_matters(demo, which, gain):
    scaled = [signal * gain if index == which else signal for index, signal in enumerate(demo)]
    expected = mb.predicted_words(*demo, WIDE.rate)
    assert mb.predicted_words(*scaled, WIDE.rate) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("errors", [Errors(1, 0, 1), Errors(0.2, 0.2, 2), Errors(0, 0.6, 1)])
def test_a_fixed_filter_is_not_lost_speech(unseen, errors):
    outputs = {s.seed: GRID.apply(s.mixture, s.mask(errors)) for s in unseen}
    expected = each(unseen, lambda s: outputs[s.seed]).mean()
    for taps in (([1, -0.97], [1]), ([1], [1, -0.9]), butter(2, 2000, fs=RATE)):
        filtered = {seed: lfilter(*taps, output) for seed, output in outputs.items()}
        words = [mb.predicted_words(s.clean, s.mixture, filtered[s.seed], RATE) for s in unseen]
        # A filter's slope inside a band is not undone. Read as lost speech, these filters cost up to 0.2.
        assert np.mean(words) == pytest.approx(expected, abs=0.08)


def test_bands_that_a_filter_removes_are_lost(unseen):
    sections = butter(12, 500, fs=RATE, output="sos")
    assert each(unseen, lambda s: sosfiltfilt(sections, s.clean)).mean() < CEILING / 2


def test_a_faint_hiss_in_bands_that_the_mixture_lacks_changes_little(demo):
    sections = butter(10, 2000, fs=WIDE.rate, output="sos")
    clean, mixture, output = sosfiltfilt(sections, demo)
    hiss = 1e-4 * output.std() * np.random.default_rng(0).standard_normal(len(output))
    reference = ListenerReference.of(clean, mixture, WIDE.rate)
    envelopes = (reference.envelopes_of(signal) for signal in (output, output + hiss))
    quiet, hissing = (speech_lost(Envelopes.of(reference.speech, reference.mixture, e)) for e in envelopes)
    assert hissing == pytest.approx(quiet, abs=0.01)


def test_a_stored_reference_and_shared_envelopes_give_the_same_answer(demo, tmp_path):
    clean, mixture, output = demo
    stoi = StoiReference.of(3 * clean, WIDE.rate)
    np.savez(tmp_path / "reference.npz", **asdict(ListenerReference.of(clean, mixture, WIDE.rate, stoi=stoi)))
    with np.load(tmp_path / "reference.npz") as fields:
        reference = ListenerReference(**fields)
    expected = pytest.approx(mb.predicted_words(*demo, WIDE.rate), abs=1e-6)
    assert reference.predicted_words(output) == expected
    assert reference.from_envelopes(stoi.envelopes_of(output)) == expected


def test_bad_input_is_refused(demo):
    clean, mixture, output = demo
    for signals, message in [
        ((clean, mixture[1:], output), r"mixture has \d+ samples"),
        ((clean, mixture, output[1:]), r"processed has \d+ samples"),
        ((clean, 0 * mixture, output), "mixture is silent"),
        ((clean, np.stack([mixture, mixture]), output), "mixture has shape"),
        ((clean, mixture, output * np.nan), "processed has NaN"),
    ]:
        with pytest.raises(InputError, match=message):
            mb.predicted_words(*signals, WIDE.rate)
    with pytest.raises(InputError, match="rate"):
        mb.predicted_words(*demo, 16)
    with pytest.raises(TooLittleSpeechError):
        mb.predicted_words(0 * clean, mixture, output, WIDE.rate)


def test_speech_lost_is_the_share_of_loudness_that_is_missing():
    speech = np.ones((15, 1000))
    output = speech * np.where(np.arange(1000) < 750, 1, 0.1)
    # A quarter of the time, loudness is down to 0.1 ** 0.6.
    assert speech_lost(Envelopes.of(speech, speech, output)) == pytest.approx((1 - 0.1**0.6) / 2, abs=0.003)


def test_patchiness_counts_patches_and_not_specks():
    speech, mixture = np.zeros((15, 1000)), np.ones((15, 1000))
    bands, frames = np.indices(speech.shape)
    assert patchiness(Envelopes.of(speech, mixture, mixture)) == 0
    assert patchiness(Envelopes.of(speech, mixture, (bands + frames) % 2)) < 0.05
    assert patchiness(Envelopes.of(speech, mixture, frames < 500)) == pytest.approx(0.5, abs=0.003)


def test_likeness_ignores_each_bands_level():
    speech, other = np.random.default_rng(0).random((2, 15, 1000))
    assert likeness(Envelopes.of(speech, speech, speech * np.arange(1, 16)[:, None])) == pytest.approx(1)
    assert likeness(Envelopes.of(speech, speech, other)) == pytest.approx(0, abs=0.05)
