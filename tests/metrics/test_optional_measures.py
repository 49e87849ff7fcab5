"""`pesq`, `dnsmos` and `words` with their real models, against their makers' own packages."""

import shutil

import numpy as np
import pytest
import soundfile
import soxr

import pytest_maskbench as mb
from pytest_maskbench.cli import main
from pytest_maskbench.data.cache.store import cache_folder
from pytest_maskbench.metrics.waveform.transcriber import Transcriber
from pytest_maskbench.metrics.waveform.whisper_model import find_model
from pytest_maskbench.metrics.waveform.words import NO_TRANSCRIPT
from pytest_maskbench.suites.suite import load_suite
from tests.project import DEMO, FLOOR

pesq = pytest.importorskip("pesq")
dnsmos = pytest.importorskip("speechmos.dnsmos")
pytest.importorskip("ctranslate2")


@pytest.fixture(scope="module")
def pairs(real_data):
    """VoiceBank-DEMAND's (clean, noisy)."""
    folder = real_data / "voicebank"
    return [
        tuple(soundfile.read(folder / kind / path.name, dtype="float32")[0] for kind in ("clean", "noisy"))
        for path in sorted((folder / "clean").iterdir())
    ]


def suite_of(folder, pairs, rate=16000):
    for number, pair in enumerate(pairs):
        for kind, samples in zip(("clean", "noisy"), pair, strict=True):
            (folder / kind).mkdir(exist_ok=True)
            soundfile.write(folder / kind / f"p287_{number}.wav", samples, rate, "FLOAT")
    (folder / "suite.yaml").write_text(f"speech: {{path: clean, noisy: noisy}}\nrate: {rate}\n")
    return folder / "suite.yaml"


def scaled(gain):
    return mb.enhancer(name=f"times_{gain}")(lambda mixture: gain * mixture.samples)


def values(result, system, metric):
    return result.utterances.query("system == @system").sort_values("utterance")[metric].tolist()


def test_pesq_is_the_packages(tmp_path, pairs):
    result = mb.evaluate(scaled(1), suite_of(tmp_path, pairs), metrics="pesq")
    expected = [pesq.pesq(16000, *pair, "wb") for pair in pairs]
    assert values(result, "unprocessed", "pesq") == pytest.approx(expected, abs=1e-4)
    assert np.mean(expected) == pytest.approx(1.413, abs=1e-3)


def test_pesq_is_narrow_band_on_a_narrow_suite(tmp_path, pairs):
    narrow = [tuple(soxr.resample(x, 16000, 8000) for x in pair) for pair in pairs[:2]]
    result = mb.evaluate(scaled(1), suite_of(tmp_path, narrow, 8000), metrics="pesq")
    expected = [pesq.pesq(8000, *pair, "nb") for pair in narrow]
    assert values(result, "unprocessed", "pesq") == pytest.approx(expected, abs=1e-4)
    assert "PESQ-NB" in repr(result)


def test_one_file_that_pesq_cannot_score_fails_that_metric_alone(tmp_path, pairs):
    @mb.enhancer
    def mute_once(mixture):
        return mixture.samples * (len(mixture.samples) != len(pairs[1][0]))

    with pytest.warns(RuntimeWarning, match="(?s)metric pesq failed.*silent.*p287_1"):
        table = mb.evaluate(mute_once, suite_of(tmp_path, pairs[:3]), metrics="pesq").table
    measured = set(table.dropna(subset="value")[["system", "metric"]].itertuples(index=False))
    assert {("mute_once", "stoi"), ("unprocessed", "pesq")} <= measured
    assert ("mute_once", "pesq") not in measured


def test_pesq_survives_more_bursts_of_speech_than_its_arrays_hold(tmp_path, pairs):
    loudest = int(np.abs(pairs[0][0]).argmax())
    burst = [np.pad(x[loudest - 2400 : loudest + 3200], (0, 5600)) for x in pairs[0]]
    suite = suite_of(tmp_path, [[np.tile(x, 70) for x in burst]])
    result = mb.evaluate(scaled(1), suite, metrics="pesq")
    expected = pesq.pesq(16000, *(np.tile(x, 20) for x in burst), "wb")
    assert values(result, "unprocessed", "pesq") == pytest.approx([expected], abs=0.1)
    assert "mean of its pieces" in " ".join(repr(result).split())


def test_dnsmos_is_that_of_speechmos_at_the_outputs_own_level(tmp_path, pairs):
    result = mb.evaluate(scaled(0.125), suite_of(tmp_path, pairs[:2]), metrics="dnsmos")
    for system, gain in (("unprocessed", 1), ("times_0.125", 0.125)):
        expected = [dnsmos.run(gain * noisy, 16000) for _, noisy in pairs[:2]]
        for scale in ("ovrl", "sig", "bak"):
            theirs = [each[f"{scale}_mos"] for each in expected]
            assert values(result, system, f"dnsmos_{scale}") == pytest.approx(theirs, abs=1e-3)


def test_without_a_transcript_the_clean_speech_is_heard_once(tmp_path, pairs, monkeypatch):
    # A gain of its own keeps other tests' cached transcripts out of the count.
    pairs = [(0.9 * clean, 0.9 * noisy) for clean, noisy in pairs[:2]]
    heard, transcribe = [], Transcriber.__call__
    monkeypatch.setattr(
        Transcriber,
        "__call__",
        lambda self, batch, rate: heard.extend(batch) or transcribe(self, batch, rate),
    )
    # The first sentence, of 3 words, is kept. The second, of 11, is cut off before it starts.
    first = mb.enhancer(name="first")(
        lambda m: pairs[0][0] if len(m.samples) == len(pairs[0][0]) else np.zeros_like(m.samples)
    )
    result = mb.evaluate(first, suite_of(tmp_path, pairs), metrics="words")
    assert len(heard) == 6
    assert values(result, "first", "words_recognised") == [1, 0]
    assert result.table.query("system == 'first' and metric == 'wer'").value.iloc[0] == pytest.approx(
        11 / 14, abs=1e-4
    )
    assert NO_TRANSCRIPT in " ".join(repr(result).split())


def test_a_corpus_with_transcripts_is_held_to_them(tmp_path, pairs):
    suite = suite_of(tmp_path, pairs[:1])
    without = load_suite(str(suite)).fingerprint
    (tmp_path / "clean/p287_0.txt").write_text("Please call Stella tomorrow.")
    suite.write_text("speech: {path: clean, noisy: noisy, text: clean}")
    result = mb.evaluate(mb.enhancer(name="clean")(lambda _: pairs[0][0]), suite, metrics="words")
    assert values(result, "clean", "words_recognised") == [0.75]
    assert NO_TRANSCRIPT not in " ".join(repr(result).split())
    assert load_suite(str(suite)).fingerprint != without


@pytest.fixture
def tiny(project):
    """Two utterances in two conditions. Only the first has a transcript, and it is not what is said."""
    talkers = sorted((DEMO / "test").iterdir())[:2]
    rows = [f"{sorted(t.rglob('*.*'))[0]},{t.name}," for t in talkers]
    rows[0] += "nobody said this"
    (project.path / "speech.csv").write_text("\n".join(["path,speaker,text", *rows]))
    project.suite = project.path / "tiny.yaml"
    project.suite.write_text(
        f"speech: speech.csv\nbackground: {DEMO / 'background'}\nnoises: [ssn]\nsnrs_db: [5, 10]\n"
    )
    project.bench(FLOOR)
    return project


def test_serial_workers_and_shards_agree(tiny, monkeypatch):
    asked = [f"--maskbench-metric={name}" for name in ("pesq", "dnsmos", "words")]
    find_model().converted()
    stores = cache_folder() / "shelves"

    def with_nothing_remembered(name, threads):
        (tiny.path / name).mkdir()
        (tiny.path / name / stores.name).symlink_to(stores)
        monkeypatch.setenv("MASKBENCH_CACHE", str(tiny.path / name))
        monkeypatch.setenv("OMP_NUM_THREADS", threads)

    with_nothing_remembered("one", "1")
    assert tiny.run(*asked, "--maskbench-out=serial").ret == 0
    serial = tiny.rows(folder=tiny.path / "serial")
    measured = {row["metric"] for row in serial if row["value"]}
    assert {"pesq", "dnsmos_ovrl", "dnsmos_sig", "dnsmos_bak", "words_recognised", "wer"} <= measured

    with_nothing_remembered("two", "2")
    assert tiny.run_apart(*asked, "-n", "2").ret == 0
    assert tiny.rows() == serial

    shutil.rmtree(tiny.out)
    with_nothing_remembered("three", "3")
    for number in (1, 2):
        assert tiny.run(*asked, f"--maskbench-shard={number}/2", f"--maskbench-out=shard{number}").ret == 0
    assert main(["merge", "shard1", "shard2"]) == 0
    assert tiny.rows() == serial


def test_two_models_are_not_gated_together_and_a_folder_is_not_named(tiny, capsys):
    folder = tiny.path / "private-model"
    folder.symlink_to(find_model("openai/whisper-tiny:en").folder)
    assert tiny.run("--maskbench-metric=words", "--maskbench-out=base", "-k", "10dB").ret == 0
    assert tiny.run(f"--maskbench-metric=words={folder}:en", "-k", "10dB").ret == 0
    written = b"".join(file.read_bytes() for file in tiny.out.iterdir() if file.is_file()) + tiny.page_data()
    assert b"a local model" in written
    assert folder.name.encode() not in written
    capsys.readouterr()
    assert main(["compare", "base", str(tiny.out)]) != 0
    said = " ".join("".join(capsys.readouterr()).split())
    assert "openai/whisper-base.en" in said
    assert "a local model" in said
