"""Rooms, channels and clean speech, for masks and enhancers."""

import numpy as np
import pytest
import soundfile

import pytest_maskbench as mb
from pytest_maskbench.board.board import Board
from pytest_maskbench.cli import main
from pytest_maskbench.suites.conditions import steps
from pytest_maskbench.suites.conditions.step import channel
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from tests.synthetic import results_with

MASKED = ["babble_-5dB", "reverb", "reverb+babble_-5dB"]
DEGRADED = [*MASKED, "clipped", "reverb+ssn_5dB+telephone"]
NAMES = ["clean", *DEGRADED]
OF_MASKS = ["hit_minus_fa", "hit", "ibm_ratio", "miss_at_onsets", "hit_minus_fa_derived", "hit_derived"]


def suite_with(small_suite, folder, conditions, more=""):
    (folder / "suite.yaml").write_text(
        f"speech: {small_suite.parent / 'test'}\nbackground: {small_suite.parent / 'background'}\n"
        f"utterances_per_speaker: 1\nenrolment_utterances: 0\nconditions: [{', '.join(conditions)}]\n{more}"
    )
    return folder / "suite.yaml"


def first_stimuli(path):
    stimuli = Stimuli(load_suite(str(path)))
    return {c.name: next(stimuli.for_masks(c)) for c in stimuli.suite.conditions["mask"]}


@pytest.fixture(scope="module")
def suite(small_suite, tmp_path_factory):
    return suite_with(small_suite, tmp_path_factory.mktemp("rooms"), NAMES)


@mb.enhancer(oracle=True)
def target(mixture):
    return mixture.oracle.speech


@mb.enhancer
def late(mixture):
    return np.pad(mixture.samples, (160, 0))


def floor_tracker(factor):
    @mb.mask_estimator(name="floor")
    def floor(mixture):
        return mixture.energy > factor * np.median(mixture.energy, axis=1, keepdims=True)

    return floor


@pytest.fixture(scope="module")
def result(suite):
    return mb.evaluate([target, late, floor_tracker(1)], suite, progress=False)


def values(result, system, metric):
    rows = result.table.query("system == @system and metric == @metric")
    return rows.set_index("condition").value.dropna().to_dict()


def test_the_target_scores_one_in_every_condition(result):
    assert values(result, "target", "stoi") == pytest.approx(dict.fromkeys(["all", *NAMES], 1), abs=1e-5)
    unprocessed = values(result, "unprocessed", "stoi")
    assert [name for name in NAMES if unprocessed[name] > 0.99] == ["clean"]


@pytest.mark.parametrize("system", ["floor", "unprocessed"])
@pytest.mark.parametrize(
    ("metric", "defined"), [("si_sdr", DEGRADED), *((name, MASKED) for name in OF_MASKS)]
)
def test_a_mean_is_over_the_conditions_that_give_the_metric_a_meaning(result, system, metric, defined):
    found = values(result, system, metric)
    assert found.keys() == {"all", *defined}
    assert found["all"] == pytest.approx(np.mean([found[name] for name in defined]), abs=1e-5)


def test_means_over_different_conditions_are_not_called_a_disagreement():
    """`gentle` loses on both metrics in noise, and wins on the mean of STOI by sparing clean speech."""
    means = {"harsh": (0.6, [0.4, *[0.72] * 5]), "gentle": (0.5, [1, *[0.7] * 5])}
    made = results_with(
        {name: dict(zip(("hit_minus_fa", "stoi"), own, strict=True)) for name, own in means.items()}
    )
    first, *others = made.suite.conditions["mask"]
    conditions = {"mask": [first.model_copy(update={"lacks": ("ideal_mask",)}), *others]}
    with_clean = made.changed(suite=made.suite.model_copy(update={"conditions": conditions}))
    assert Board(made).table("mask").disagreements
    assert not Board(with_clean).table("mask").disagreements


def test_kept_audio_scores_the_same_again(small_suite, tmp_path):
    path = suite_with(small_suite, tmp_path, ["clean", "reverb+ssn_5dB"], "metrics: [stoi]")
    first = mb.evaluate(floor_tracker(1), path, keep_audio=tmp_path / "kept", progress=False)
    again = mb.evaluate(mb.folder(tmp_path / "kept/floor"), path, progress=False)
    assert values(again, "floor", "stoi") == pytest.approx(values(first, "floor", "stoi"), abs=1e-5)


def test_predicted_words_stays_in_its_range(result):
    assert values(result, "floor", "predicted_words").keys() == {"babble_-5dB"}


def test_a_metric_that_fails_in_one_condition_has_no_mean(small_suite, tmp_path):
    @mb.metric(direction="higher")
    def noise_removed(clean, processed, rate, mixture):
        return 1 - float(np.abs(processed - clean).sum()) / float(np.abs(mixture - clean).sum())

    path = suite_with(small_suite, tmp_path, ["clean", "clipped"], "metrics: [stoi]")
    with pytest.warns(RuntimeWarning, match="noise_removed"):
        result = mb.evaluate(target, path, metrics=[noise_removed], progress=False)
    assert values(result, "target", "noise_removed").keys() == {"clipped"}


def test_a_systems_one_delay_is_found(result):
    for system, delay_ms in ("late", 10), ("target", 0):
        expected = dict.fromkeys(["all", *NAMES], delay_ms)
        assert values(result, system, "output_delay_ms") == pytest.approx(expected, abs=1e-3)


def test_baselines_and_thresholds_gate(result, suite, tmp_path, capsys):
    result.write(tmp_path / "old")
    mb.evaluate([target, late, floor_tracker(300)], suite, progress=False).write(tmp_path / "new")
    old, new = str(tmp_path / "old"), str(tmp_path / "new")
    assert not main(["merge", old, "-o", str(tmp_path / "judged"), "--gate", "floor[*] hit_minus_fa >= -1"])
    assert (
        main(["merge", old, "-o", str(tmp_path / "judged"), "--gate", "floor[clean] hit_minus_fa >= -1"]) == 1
    )
    capsys.readouterr()
    assert main(["compare", old, new]) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "floor[all] hit_minus_fa" in said
    assert "floor[clean] stoi" in said


def test_a_rooms_target_is_its_first_50_ms_and_noise_is_set_against_all_of_it(small_suite, tmp_path):
    response = np.zeros(4000)
    response[[100, 100 + 790, 100 + 810]] = 0.8, 0.4, 0.2
    soundfile.write(tmp_path / "room.wav", response, 16_000, "FLOAT")
    made = first_stimuli(
        suite_with(small_suite, tmp_path, ["clean", "reverb", "reverb+ssn_5dB"], "rooms: room.wav")
    )
    clean, room, noisy = (stimulus.mix for stimulus in made.values())

    def arriving(lag):
        return response[100 + lag] * np.pad(clean.mixture, (lag, 0))[: len(clean.mixture)]

    early, tail = arriving(0) + arriving(790), arriving(810)
    for mix in room, noisy:
        assert mix.speech == pytest.approx(early * mix.speech.std() / early.std(), abs=1e-6)
        assert mix.speech + mix.noise == pytest.approx(mix.mixture, abs=1e-6)
        assert 10 * np.log10(np.mean(mix.mixture**2)) == pytest.approx(-26, abs=1e-3)
    assert room.noise == pytest.approx(tail * room.speech.std() / early.std(), abs=1e-6)
    reverberant = (early + tail) * noisy.speech.std() / early.std()
    assert 20 * np.log10(reverberant.std() / (noisy.mixture - reverberant).std()) == pytest.approx(
        5, abs=0.01
    )


def test_targets_share_a_key_only_if_they_are_the_same(suite):
    truths = [stimulus.truth for stimulus in first_stimuli(suite).values()]
    for one in truths:
        for other in truths:
            assert (one.target_key == other.target_key) == np.array_equal(one.target, other.target)


def test_both_tasks_hear_the_same_samples(suite):
    stimuli = Stimuli(load_suite(str(suite)))
    for condition in stimuli.suite.conditions["mask"]:
        heard = next(stimuli.for_speakers(condition))
        assert np.array_equal(heard, next(stimuli.for_masks(condition)).mix.mixture)


def test_clipping_cuts_at_twice_the_rms_level(suite):
    mix = first_stimuli(suite)["clipped"].mix
    limit = 2 * mix.speech.std()
    assert mix.mixture == pytest.approx(np.clip(mix.speech, -limit, limit), abs=1e-5)
    assert np.abs(mix.speech).max() > 2 * limit


def test_a_new_step_is_a_function_and_a_line(small_suite, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "STEPS", [*steps.STEPS, channel("one-bit", lambda x, rate: np.sign(x))])
    (stimulus,) = first_stimuli(suite_with(small_suite, tmp_path, ["ssn_0dB+one-bit"])).values()
    assert np.abs(stimulus.mix.mixture) == pytest.approx(10 ** (-26 / 20))
