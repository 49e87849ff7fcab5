import json

import numpy as np
import pytest
import soundfile

import pytest_maskbench as mb
from tests.project import DEMO, FLOOR
from tests.systems import denoiser, floor, values


def test_a_class_loads_once_and_may_take_batches_and_give_several_numbers(one_condition):
    built, sizes = [], set()

    @mb.metric(direction={"sdr": "higher", "seconds": "none"}, name="mine", batch=5)
    class Mine:
        def __init__(self):
            built.append(1)

        def __call__(self, cleans, outputs, rate):
            sizes.add(len(cleans))
            return [
                {"sdr": mb.si_sdr(c, o), "seconds": len(c) / rate}
                for c, o in zip(cleans, outputs, strict=True)
            ]

    result = mb.evaluate([floor, denoiser], one_condition, metrics=[Mine])
    assert values(result, "mine_sdr").equals(values(result, "si_sdr"))
    assert np.allclose(result.utterances.mine_seconds, result.utterances.seconds)
    assert (built, sizes) == ([1], {1, 5, 2})


def test_a_metric_is_given_the_transcript_and_the_mixture(tmp_path):
    paths = sorted(DEMO.glob("test/t0[12]/1/*-[12].ogg"))
    rows = [f"{path},{path.parts[-3]},{'word ' * number}" for number, path in enumerate(paths, 1)]
    (tmp_path / "list.csv").write_text("\n".join(["path,speaker,text", *rows]))
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, 200_000), 16_000)
    (tmp_path / "suite.yaml").write_text(
        "speech: list.csv\nenrolment_utterances: 0\nnoises: {name: hiss, path: hiss.wav}\nsnrs_db: 7\n"
    )

    @mb.metric(direction="none")
    def seen(clean, processed, rate, mixture, text):
        return {
            "words": len(text.split()),
            "snr": 10 * np.log10((clean @ clean) / np.sum((mixture - clean) ** 2)),
        }

    rows = mb.evaluate([floor, seen], tmp_path / "suite.yaml").utterances.query("system == 'floor'")
    assert list(rows.sort_values("utterance").seen_words) == [1, 2, 3, 4]
    assert np.allclose(rows.seen_snr, 7, atol=1e-3)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: np.nan, "its value has NaN"),
        (lambda: [1, 2], "expected one real number"),
        (lambda: {"other": 1}, "the same keys each time"),
    ],
)
def test_a_metric_that_fails_is_blamed_and_loses_only_itself(one_condition, fault, message):
    @mb.metric(direction="higher")
    def fragile(clean, processed, rate):
        return 1 if processed.any() else fault()

    silent = mb.enhancer(lambda mixture: 0 * mixture.samples, name="silent")
    with pytest.warns(
        RuntimeWarning, match=rf"metric fragile failed on silent\[babble_-5dB\], utterance 1: .*{message}"
    ):
        result = mb.evaluate([floor, silent], one_condition, metrics=fragile)
    assert values(result, "fragile").dropna().to_dict() == {"floor": 1, "unprocessed": 1}
    assert values(result, "stoi")["silent"] == 0


def test_under_pytest_the_metric_fails_the_run_and_the_system_passes(project):
    project.bench(
        FLOOR, "@mb.metric(direction='lower')\ndef mine(clean, processed, rate): raise OSError('hunter2')"
    )
    result = project.run("-k", "ssn", "--maskbench-baseline=baseline.json", "--maskbench-update-baseline")
    result.stdout.fnmatch_lines(
        ["The metric mine failed on floor*raised OSError: hunter2", "FAILED maskbench::metric[[]mine[]]*"]
    )
    assert result.parseoutcomes()["passed"] == 1
    assert project.value("floor", "stoi", "ssn_-5dB") > 0.3
    assert not [path for path in project.out.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_results_with_a_metric_that_this_release_does_not_know_open(one_condition, tmp_path):
    result = mb.evaluate(floor, one_condition)
    result.write(tmp_path)
    renamed = (
        (tmp_path / "results.json")
        .read_text()
        .replace('"estoi"', '"haspi"')
        .replace('"miss_at_onsets"', '"late"')
    )
    assert "haspi" in json.loads(renamed)["metrics"]
    (tmp_path / "results.json").write_text(renamed)
    table = mb.load_results(tmp_path).replace({"metric": {"haspi": "estoi", "late": "miss_at_onsets"}})
    assert table.equals(result.table)


@pytest.mark.parametrize("name", ["speaker", "seconds"])
def test_a_metric_may_not_replace_a_column_of_the_utterances(one_condition, name):
    metric = mb.metric(direction="higher", name=name)(lambda clean, processed, rate: 1)
    rows = mb.evaluate(
        mb.enhancer(lambda m: m.samples, name="same"), one_condition, metrics=metric
    ).utterances
    assert (set(rows[f"{name}_metric"]), 1 in set(rows[name])) == ({1}, False)


def test_a_metric_that_fails_on_unprocessed_speech_keeps_its_declared_keys(one_condition):
    @mb.metric(direction={"gain": "higher"})
    def mine(clean, processed, rate, mixture):
        return {"gain": 1 / float(np.abs(processed - mixture).sum())}

    with pytest.warns(RuntimeWarning, match="mine failed on unprocessed"):
        result = mb.evaluate(mb.enhancer(lambda m: m.samples**3, name="cubed"), one_condition, metrics=mine)
    assert (result.utterances.query("system == 'cubed'").mine_gain > 0).all()
