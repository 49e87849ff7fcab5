"""`mb.evaluate` is the run that pytest makes, for a script or a notebook."""

import functools
import gc
import importlib
import random
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
import soundfile

import pytest_maskbench as mb
from tests.project import CEPSTRUM, FLOOR
from tests.systems import denoiser, floor, values


def csv_of(result, folder):
    result.write(folder)
    return (folder / "results.csv").read_bytes()


def test_it_gives_the_results_of_pytest_each_time_and_in_any_number_of_processes(project, tmp_path):
    project.bench(FLOOR, CEPSTRUM)
    project.run().assert_outcomes(passed=4)
    scope = {"mb": mb, "np": np}
    exec(FLOOR + CEPSTRUM, scope)
    for jobs in (1, 1, 2):
        result = mb.evaluate([scope["cepstrum"], scope["floor"]], project.suite, jobs=jobs)
        assert csv_of(result, tmp_path) == (project.out / "results.csv").read_bytes()
    pd.testing.assert_frame_equal(result.table, pd.read_csv(project.out / "results.csv"))
    flags = pd.read_csv(project.out / "disagreements.csv")
    assert result.disagreements.drop(columns="p").equals(flags.drop(columns="p"))
    assert "unprocessed" in repr(result)


def test_it_leaves_a_training_loops_random_numbers_alone(one_condition):
    torch = pytest.importorskip("torch")

    def draws(between):
        random.seed(5), np.random.seed(5), torch.manual_seed(5)  # noqa: NPY002
        between()
        return random.random(), np.random.random(), torch.rand(1).item()  # noqa: NPY002

    assert draws(lambda: mb.evaluate(floor, one_condition)) == draws(lambda: None)


def test_what_is_decorated_again_is_one_row_and_a_decorator_above_ours_counts(one_condition):
    def ideal(mixture):
        return mixture.oracle.ideal

    for _epoch in range(2):
        mb.mask_estimator(ideal, oracle=True)
    inverted = functools.wraps(ideal)(lambda mixture: ~ideal(mixture))
    assert values(mb.evaluate(inverted, one_condition), "hit_minus_fa").to_dict() == {
        "ideal": -1,
        "unprocessed": 0,
    }


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        ([], {}, "no system"),
        (lambda mixture: mixture, {}, "has no maskbench decorator"),
        (floor, {"metrics": ["gama_mean_field"]}, "Did you mean 'gamma_mean_field'"),
        ([floor, mb.enhancer(lambda mixture: 0, name="floor")], {}, "Two systems are called floor"),
        (mb.enhancer(lambda mixture: 1 / 0), {}, "utterance 1: raised ZeroDivisionError"),
    ],
)
def test_mistakes_are_named(one_condition, systems, options, message):
    with pytest.raises(mb.MaskbenchError, match=message):
        mb.evaluate(systems, one_condition, **options)


def test_a_batch_is_the_same_neighbours_and_gives_the_same_values(one_condition):
    sizes = []

    @mb.enhancer(batch=5)
    def batched(mixtures):
        sizes.append(len(mixtures))
        return [denoiser(mixture) for mixture in mixtures]

    short = mb.enhancer(lambda mixtures: [mixtures[0].samples], batch=5, name="short")
    with pytest.warns(RuntimeWarning, match="utterances 1 to 5: gave 1 outputs for a batch of 5"):
        found = values(mb.evaluate([batched, denoiser, short], one_condition), "stoi")
    assert found["batched"] == found["denoiser"]
    # Five probes come first, and the first batch is repeated at the end.
    assert sizes == [1] * 5 + [5, 5, 2, 5]


def test_only_one_model_of_a_sweep_is_held_at_a_time(one_condition):
    built, held = weakref.WeakSet(), []

    @mb.mask_estimator(params={"size": [1, 2, 3]})
    class Model:
        def __init__(self, size):
            self.itself = self
            built.add(self)
            held.append(len(built))

        def __call__(self, mixture):
            return floor(mixture)

    gc.disable()
    try:
        mb.evaluate(Model, one_condition)
        assert (held, len(built)) == ([1, 1, 1], 0)
    finally:
        gc.enable()


def test_each_utterance_has_a_row_and_stored_ones_are_only_numbered(one_condition, tmp_path):
    result = mb.evaluate([floor], one_condition)
    rows = result.utterances[result.utterances.system == "floor"]
    assert list(rows.columns[:5]) == ["system", "condition", "utterance", "speaker", "seconds"]
    assert rows.groupby("speaker").stoi.mean().mean() == pytest.approx(
        values(result, "stoi")["floor"], abs=1e-6
    )
    for row in rows.itertuples():
        assert row.seconds == soundfile.info(one_condition.parent / "test" / row.utterance).duration
        assert row.utterance.startswith(f"{row.speaker}/")

    result.write(tmp_path)
    assert mb.load_utterances(tmp_path, suite=one_condition).equals(result.utterances)
    assert list(mb.load_utterances(tmp_path).utterance) == list(range(1, 13)) * 2
    assert not [path for path in tmp_path.rglob("*.*") if path.is_file() and b"t01-" in path.read_bytes()]
    with pytest.raises(mb.MaskbenchError, match="Give the suite as it was"):
        mb.load_utterances(tmp_path, suite=one_condition.with_name("small.yaml"))


@pytest.mark.parametrize("delay", [3200, -800])
def test_kept_audio_scores_as_the_system_did(small_suite, tmp_path, delay):
    late = mb.enhancer(lambda m: np.roll(denoiser(m), delay) / 10, name="late: 20/ms")
    first = mb.evaluate(late, small_suite, keep_audio=tmp_path)
    (folder,) = tmp_path.glob("late*")
    assert len(list(folder.glob("ssn_-5dB/t01/2/*.wav"))) == 2
    again = mb.evaluate(mb.folder(folder, name="kept"), small_suite)
    for metric in ("stoi", "si_sdr", "eer", "output_delay_ms", "output_level_db"):
        assert values(again, metric)["kept"] == pytest.approx(values(first, metric)["late: 20/ms"], abs=1e-5)
    with pytest.raises(mb.MaskbenchError, match="which this run reads"):
        mb.evaluate(mb.folder(folder), small_suite, keep_audio=tmp_path)


def test_a_suites_metrics_skip_the_work_that_they_leave_out(one_condition, monkeypatch):
    narrow = one_condition.with_name("narrow.yaml")
    narrow.write_text(one_condition.read_text() + "metrics: [si_sdr]\n")
    mb.evaluate(denoiser, narrow)
    for work in (
        "dsp.gammatone.Gammatone.energy",
        "metrics.waveform.stoi.StoiReference.segments",
        "reference.GmmUbm.scores",
    ):
        monkeypatch.setattr(f"pytest_maskbench.{work}", None)
    assert set(mb.evaluate(denoiser, narrow).table.metric) == {"si_sdr"}


def test_results_are_not_written_around_kept_audio(one_condition, tmp_path):
    result = mb.evaluate(denoiser, one_condition, keep_audio=tmp_path / "audio")
    with pytest.raises(mb.MaskbenchError, match="may be published"):
        result.write(tmp_path)


def test_other_processes_score_the_system_as_it_is_now(one_condition, tmp_path, monkeypatch):
    (tmp_path / "in_training.py").write_text(
        "import os\nimport pytest_maskbench as mb\nPOWER = 1\n"
        "@mb.enhancer\ndef net(m): return m.samples ** POWER\n"
        "@mb.enhancer\ndef scaled(m): return m.samples * float(os.environ['GAIN'])\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("in_training")
    monkeypatch.setenv("GAIN", "1")
    assert not mb.evaluate([module.net, module.scaled], one_condition, jobs=2).failures

    monkeypatch.setenv("GAIN", "0.1")
    module.POWER = 3
    with pytest.warns(RuntimeWarning, match="net failed .* other outputs in another process"):
        result = mb.evaluate([module.net, module.scaled], one_condition, jobs=2)
    assert values(result, "output_level_db")["scaled"] == pytest.approx(-20)


def test_a_compiled_method_can_be_a_system(one_condition):
    assert not mb.evaluate(mb.enhancer(denoiser.__call__, name="compiled"), one_condition).failures


def test_a_system_that_fails_leaves_none_of_its_earlier_audio(one_condition, tmp_path):
    mb.evaluate(mb.enhancer(lambda m: m.samples, name="mine"), one_condition, keep_audio=tmp_path)
    assert list(tmp_path.glob("mine/**/*.wav"))
    with pytest.raises(mb.MaskbenchError, match="ZeroDivisionError"):
        mb.evaluate(mb.enhancer(lambda m: 1 / 0, name="mine"), one_condition, keep_audio=tmp_path)
    assert not list(tmp_path.glob("mine/**/*.wav"))


def test_a_system_that_cannot_be_pickled_is_refused_with_the_way_out(one_condition):
    session = threading.Lock()
    with pytest.raises(mb.MaskbenchError, match="loads its model in __init__"):
        mb.evaluate(mb.enhancer(lambda m: session and m.samples, name="held"), one_condition, jobs=2)
