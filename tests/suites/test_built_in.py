import numpy as np
import pytest

from pytest_maskbench.pipelines.enhancement.presenting import training_mixes
from pytest_maskbench.suites.rescaling import rescaled_ideal_mask
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import LIBRISPEECH_SUITES, load_suite


@pytest.fixture(scope="module")
def demo():
    return Stimuli(load_suite("demo"))


def test_librispeech_is_the_standard_suite(real_data):
    suite = load_suite("librispeech", real_data)
    assert (len(suite.roles.test), len(suite.roles.enrolments)) == (305, 27)
    assert (suite.trials.target.sum(), (~suite.trials.target).sum()) == (209, 8026)
    babble, training = ({u.speaker for u in part} for part in (suite.babble, suite.training))
    assert (len(babble), len(training), babble & training) == (12, 28, set())
    enrolled = {(u.speaker, u.recording.session) for model in suite.roles.enrolments for u in model}
    assert not enrolled & {(u.speaker, u.recording.session) for u in suite.roles.test}
    assert suite.fingerprint == LIBRISPEECH_SUITES["librispeech"]


def test_librispeech_rooms_has_the_same_recordings_in_other_conditions(real_data):
    rooms, standard = (load_suite(name, real_data) for name in ("librispeech-rooms", "librispeech"))
    assert (rooms.roles, rooms.training) == (standard.roles, standard.training)
    assert rooms.fingerprint == LIBRISPEECH_SUITES["librispeech-rooms"] != standard.fingerprint


def test_the_standard_conditions(demo):
    assert demo.design.condition_names("mask") == [
        f"{noise}_{snr}dB" for noise in ("babble", "ssn", "modulated") for snr in (-5, 0, 5)
    ]
    assert demo.design.condition_names("speaker") == [
        "clean",
        "babble_5dB",
        "babble_0dB",
        "telephone",
        "reverb",
    ]


@pytest.mark.parametrize("index", [0, 4, 8])
def test_mixtures_have_their_snr_and_level_exactly(demo, index):
    condition = demo.suite.conditions["mask"][index]
    for stimulus in demo.for_masks(condition):
        speech, noise, mixture = stimulus.mix.speech, stimulus.mix.noise, stimulus.mix.mixture
        assert 10 * np.log10(np.sum(speech**2) / np.sum(noise**2)) == pytest.approx(
            (-5, 0, 5)[index % 3], abs=1e-4
        )
        assert 10 * np.log10(np.mean(mixture**2)) == pytest.approx(-26, abs=1e-4)
        assert mixture.dtype == np.float32
        assert np.array_equal(speech + noise, mixture)


def test_one_analysis_of_a_noise_gives_the_ideal_mask_at_each_snr(demo):
    energy = demo.suite.grid.energy
    for stimulus in demo.for_masks(demo.suite.conditions["mask"][8]):
        speech = energy(stimulus.truth.target) * stimulus.mix.gain**2
        assert np.array_equal(stimulus.truth.ideal, speech > energy(stimulus.mix.noise) * 10**-0.5)


@pytest.mark.parametrize(("lead", "expected"), [(1.001, [[True]]), (0.999, [[False]]), (1.000001, None)])
def test_a_unit_within_rounding_of_the_criterion_is_not_decided_by_rescaling(lead, expected):
    assert np.array_equal(rescaled_ideal_mask(np.float32([[40 * lead]]), np.float32([[1]]), 2, 10), expected)


def test_modulated_noise_fluctuates_and_ssn_does_not(demo):
    def spread(index):
        noise = next(demo.for_masks(demo.suite.conditions["mask"][index])).mix.noise
        return np.std(10 * np.log10(np.mean(noise[:32_000].reshape(-1, 1600) ** 2, axis=1)))

    assert spread(4) < 1 < 5 < spread(8)


def test_any_slice_of_the_training_material_is_a_fair_sample(demo):
    snrs = [round(10 * np.log10(np.sum(m.speech**2) / np.sum(m.noise**2))) for m in training_mixes(demo)[:20]]
    assert set(snrs) == {-5, 0, 5}


# Golden: these pin stimulus version 1. If they change, so must STIMULUS_VERSION and both fingerprints.
GOLDEN = {
    "clean": [0.03472, 0.07705, -0.04637],
    "babble_-5dB": [0.08862, 0.03153, 0.00294],
    "ssn_0dB": [-0.0319, 0.0722, 0.03727],
    "modulated_5dB": [0.03079, 0.08357, -0.06424],
    "telephone": [0.01899, -0.00059, -0.05644],
    "reverb": [-0.05285, 0.05777, -0.04652],
}


def test_the_demo_fingerprint_is_the_same_everywhere(demo):
    assert demo.suite.fingerprint == "59ba1b3249e8c770"


@pytest.mark.parametrize("name", GOLDEN)
def test_stimuli_do_not_drift(demo, name):
    condition = next(c for conditions in demo.suite.conditions.values() for c in conditions if c.name == name)
    samples = demo.test_simulator.heard(demo.suite.roles.test[0], condition)
    assert samples[[9000, 18_000, 27_000]] == pytest.approx(GOLDEN[name], abs=2e-4)
