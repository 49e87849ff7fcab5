"""Users' noise recordings and room responses."""

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from pytest_maskbench.cli import main
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.pipelines.enhancement.presenting import training_mixes
from pytest_maskbench.suites.conditions import recorded_noise
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite

RATE = 16_000
NOISE = "noises: {name: own, path: sounds}\nsnrs_db: 0\nspeaker_conditions: clean"
ROOMS = "rooms: sounds\nconditions: reverb"


@pytest.fixture
def load(small_suite, tmp_path):
    def load(text, **sounds):
        (tmp_path / "sounds").mkdir(exist_ok=True)
        for name, samples in sounds.items():
            soundfile.write(tmp_path / "sounds" / f"{name}.wav", samples, RATE, "FLOAT")
        (tmp_path / "suite.yaml").write_text(
            f"speech: {small_suite.parent / 'test'}\nbackground: {small_suite.parent / 'background'}\n"
            f"utterances_per_speaker: 1\n{text}"
        )
        return Stimuli(load_suite(str(tmp_path / "suite.yaml")))

    return load


def hiss(seconds, seed=0):
    return 0.05 * np.random.default_rng(seed).standard_normal(round(seconds * RATE))


def room(seed):
    return np.r_[1, hiss(0.25, seed) * np.exp(-np.arange(4000) / 600)]


def first_mixture(stimuli):
    return next(stimuli.for_masks(stimuli.suite.conditions["mask"][0])).mix.mixture


@pytest.mark.parametrize(("count", "seconds"), [(12, 12), (30, 0.5)], ids=["many files", "short files"])
def test_noise_never_repeats_under_an_utterance(load, monkeypatch, count, seconds):
    monkeypatch.setattr(recorded_noise, "SHARED_SECONDS", 6)
    stimuli = load(NOISE, **{f"{n}{copy}": hiss(seconds, n) for n in range(count) for copy in "ab"})
    tested = [stimulus.mix for stimulus in stimuli.for_masks(stimuli.suite.conditions["mask"][0])]
    for mix in [*tested, *training_mixes(stimuli)[:3]]:
        likeness = correlate(mix.noise, mix.noise)[len(mix.noise) - 1 :]
        assert np.abs(likeness[20:]).max() < 0.03 * likeness[0]


def test_a_noise_too_short_not_to_repeat_is_refused(load):
    with pytest.raises(SuiteError, match=r"own would repeat under .* leaves 1\.0 s"):
        load(NOISE, a=hiss(1), b=hiss(1, 1))


def test_the_fingerprint_changes_only_where_the_noise_was_looped(load):
    """The two fingerprints are those of the first release."""
    assert load(NOISE, long=hiss(30)).suite.fingerprint == "248ae4273ce4c36a"
    assert load(NOISE, short=hiss(1, 1)).suite.fingerprint != "dbd20de341bce754"


def test_noise_among_rooms_is_left_out_and_named(load, tmp_path, capsys):
    alone = load(ROOMS, one=room(1), two=room(2))
    among = load(ROOMS, ambience=hiss(5), **{"noise-free-sound-0001": room(3)})
    assert (among.suite.fingerprint, among.design.not_rooms) == (alone.suite.fingerprint, 2)
    main(["suites", str(tmp_path / "suite.yaml")])
    assert "ambience.wav" in capsys.readouterr().out


@pytest.mark.parametrize("path", ["sounds", "sounds/ambience.wav"])
def test_noise_given_as_the_room_is_refused(load, path):
    with pytest.raises(SuiteError, match=r"(sounds holds no|ambience\.wav is not a) room response"):
        load(f"rooms: {path}", ambience=hiss(5))


def test_an_arrays_response_is_its_first_channel(load):
    mono = load(ROOMS, one=room(1))
    expected = first_mixture(mono)
    array = load(ROOMS, one=np.c_[room(1), np.roll(room(2), 5)])
    assert array.suite.fingerprint == mono.suite.fingerprint
    condition = array.suite.conditions["mask"][0]
    assert np.array_equal(array.test_simulator.heard(array.suite.roles.test[0], condition), expected)
