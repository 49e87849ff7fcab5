"""`maskbench evaluate` scores a paired test set as papers do."""

import shutil

import numpy as np
import pytest
import soundfile

import pytest_maskbench as mb
from pytest_maskbench.cli import main


@pytest.fixture
def evaluate(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = real_data / "voicebank"
    shutil.copytree(pairs / "noisy", "copy", copy_function=shutil.copyfile)
    (tmp_path / "copy").chmod(0o700)
    (tmp_path / "better").mkdir()
    for path in (pairs / "noisy").iterdir():
        (noisy, rate), (clean, _) = soundfile.read(path), soundfile.read(pairs / "clean" / path.name)
        soundfile.write(f"better/{path.stem}_enhanced.flac", clean + 0.1 * (noisy - clean), rate)
    return lambda *more: main(["evaluate", f"--clean={pairs}/clean", f"--noisy={pairs}/noisy", *more])


def test_voicebank_has_its_published_figures_and_a_copy_scores_the_same(evaluate):
    assert evaluate("copy", "better/") == 0
    table = mb.load_results("maskbench-results").query("condition == 'paired'")
    found = table.pivot(index="system", columns="metric", values="value")[["stoi", "estoi", "si_sdr"]]
    # By pystoi, and the definition of SI-SDR, on the files as they are.
    assert found.round({"stoi": 4, "estoi": 4, "si_sdr": 3}).loc["unprocessed"].tolist() == [
        0.8335,
        0.6110,
        8.201,
    ]
    assert list(found.loc["copy"]) == list(found.loc["unprocessed"])
    assert found.si_sdr["better"] == pytest.approx(8.201 + 20, abs=0.1)


def test_swapped_folders_are_remarked_on(evaluate, real_data, capsys, tmp_path):
    assert evaluate("better") == 0
    assert "swapped" not in capsys.readouterr().out
    evaluate(f"--clean={real_data}/voicebank/noisy", f"--noisy={real_data}/voicebank/clean", "better")
    assert "swapped" in capsys.readouterr().out
    assert "folders are swapped" in (tmp_path / "maskbench-results/index.html").read_text(encoding="utf-8")


def test_it_gates_and_names_the_worst_files_only_in_the_terminal(evaluate, capsys, tmp_path):
    assert (
        evaluate("better", "--baseline=baseline.json", "--update-baseline", "--gate=better stoi > 0.9") == 0
    )
    ruined = sorted(tmp_path.glob("better/*"))[2]
    soundfile.write(ruined, np.zeros(soundfile.info(ruined).frames), 16_000)
    name = ruined.stem.removesuffix("_enhanced")
    capsys.readouterr()
    assert evaluate("better", "--baseline=baseline.json") == 1
    assert f"is {name}.wav" in capsys.readouterr().out
    assert not [
        p
        for p in tmp_path.glob("maskbench-results/**/*.*")
        if p.is_file() and name.encode() in p.read_bytes()
    ]


def test_a_missing_file_is_named_and_fails_only_its_system(evaluate, capsys, tmp_path):
    (gone := sorted(tmp_path.glob("copy/*"))[0]).unlink()
    assert evaluate("copy", "better") == 1
    assert gone.name in capsys.readouterr().out
    assert set(mb.load_results("maskbench-results").dropna(subset="value").system) == {
        "better",
        "unprocessed",
    }
    assert evaluate("nowhere") == 1
    assert "nowhere is not a folder" in capsys.readouterr().err


def test_a_gate_that_matches_nothing_stops_it_before_any_work(evaluate, capsys, tmp_path):
    assert evaluate("better", "--gate=beter stoi > 0.9") == 2
    assert "matches no system" in capsys.readouterr().err
    assert not (tmp_path / "maskbench-results/results.json").exists()
