"""However a run is divided or interrupted, it gives the same results."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from pytest_maskbench.cli import main
from tests.project import CEPSTRUM, FLOOR, LOG

TRAINED = """
import os, pathlib

@mb.mask_estimator(depends=["weights.txt"])
class Trained:
    def fit(self, examples):
        log("fit")
        self.floor = np.median(examples[np.random.randint(9)].energy, axis=1, keepdims=True)
    def __call__(self, mixture):
        trap = pathlib.Path(__file__).with_name("trap")
        if trap.exists():
            code = trap.read_text()
            trap.unlink()
            exec(code)
        return mixture.energy > self.floor * mixture.rng.uniform(1, 2)
"""
ITEMS = 6


@pytest.fixture
def project(project):
    project.bench(LOG, FLOOR, CEPSTRUM, TRAINED)
    (project.path / "weights.txt").write_text("1")
    return project


@pytest.fixture
def serial(project):
    project.run("--maskbench-out=serial").assert_outcomes(passed=ITEMS)
    assert project.calls() == ["fit"]
    return (project.path / "serial/results.csv").read_bytes()


def csv_of(project):
    return (project.out / "results.csv").read_bytes()


def test_another_folder_with_an_empty_cache(project, serial, tmp_path, monkeypatch):
    shutil.copytree(project.suite.parent, tmp_path / "data")
    for name in ("bench_mine.py", "weights.txt"):
        shutil.copy(project.path / name, tmp_path)
    monkeypatch.setenv("MASKBENCH_CACHE", str(tmp_path / "cache"))
    command = [sys.executable, "-m", "pytest", "--maskbench", "--maskbench-suite=data/small.yaml"]
    # Two at once, so that they race to fill the cache.
    runs = [subprocess.Popen([*command, f"--maskbench-out={name}"], cwd=tmp_path) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert [(tmp_path / name / "results.csv").read_bytes() for name in "ab"] == [serial, serial]


def test_two_workers(project, serial):
    project.run_apart("-n", "2").assert_outcomes(passed=ITEMS)
    assert csv_of(project) == serial


def test_two_socket_workers(project, serial):
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]
    servers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        ports = [
            next(filter(None, (re.search(r"127.0.0.1', (\d+)", line) for line in s.stdout)))[1]
            for s in servers
        ]
        remotes = [f"--tx=socket=127.0.0.1:{port}//chdir={project.path}" for port in ports]
        project.run_apart("--dist=load", *remotes).assert_outcomes(passed=ITEMS)
    finally:
        for server in servers:
            server.kill()
            server.communicate()
    assert csv_of(project) == serial


def test_three_shards_merged_with_their_gates(project, serial, capsys):
    shards = [f"shard{number}" for number in (1, 2, 3)]
    for number, shard in enumerate(shards, 1):
        result = project.run(
            f"--maskbench-shard={number}/3", f"--maskbench-out={shard}", "--maskbench-gate=floor stoi > 0.99"
        )
        result.assert_outcomes(passed=2, deselected=4)
    capsys.readouterr()
    assert main(["merge", *shards]) == 1
    assert "FAIL  floor[all] stoi is" in capsys.readouterr().out
    assert csv_of(project) == serial

    assert main(["merge", *shards[:2]]) == 1
    assert "Shard 3/3 is missing" in capsys.readouterr().err
    assert main(["compare", "serial", shards[0]]) == 1
    assert "only one shard" in capsys.readouterr().err
    (project.path / "weights.txt").write_text("2")
    project.run("--maskbench-shard=1/3", "--maskbench-out=shard1", "--maskbench-gate=floor stoi > 0.99")
    assert main(["merge", *shards]) == 1
    assert "ran different code or depends= files for Trained" in capsys.readouterr().err


def test_a_shard_without_items_passes(project):
    assert project.run("--maskbench-shard=4/7", "-k", "clean").ret == 0
    assert project.results().shard == (4, 7)


@pytest.mark.parametrize("ending", ["os._exit(9)", "raise KeyboardInterrupt"])
def test_a_run_ended_midway_is_resumed(project, serial, ending):
    (project.path / "trap").write_text(ending)
    assert project.run_apart().ret != 0
    assert not (project.out / "results.json").exists()
    result = project.run_apart("--maskbench-resume")
    result.assert_outcomes(passed=ITEMS)
    result.stdout.fnmatch_lines(["Reused 4 finished items."])
    assert csv_of(project) == serial


def test_a_dead_worker_fails_the_run_and_is_resumed(project, serial):
    (project.path / "trap").write_text("os._exit(9)")
    assert project.run_apart("-n", "2").ret == 1
    assert [record.reason for record in project.results().with_status("failed")] == ["its worker died"]
    project.run_apart("-n", "2", "--maskbench-resume").stdout.fnmatch_lines(["Reused 5 finished items."])
    assert csv_of(project) == serial


def test_resume_never_reuses_what_has_changed(project):
    def reused(*options):
        return int(re.search(r"Reused (\d+)", project.run("--maskbench-resume", *options).stdout.str())[1])

    project.pytester.makepyfile(late_helper="X = 1")
    (project.path / "trap").write_text("import late_helper")
    assert reused() == 0
    assert reused() == ITEMS
    (project.path / "weights.txt").write_text("2")
    (project.path / "trap").write_text("import late_helper")
    assert reused() == ITEMS - 2
    project.pytester.makepyfile(late_helper="X = 22")
    assert reused() == ITEMS - 2
    project.bench(LOG, FLOOR.replace("2 *", "3 *"), CEPSTRUM, TRAINED)
    assert reused() == 0
    other = project.suite.with_name("louder.yaml")
    other.write_text(project.suite.read_text() + "level_dbfs: -30\n")
    assert reused(f"--maskbench-suite={other}", "-k", "floor") == 0


def test_a_run_stopped_by_x_says_that_it_is_incomplete(project):
    project.bench(FLOOR, "@mb.mask_estimator\ndef broken(mixture): 1 / 0")
    project.run("-x").stdout.fnmatch_lines(["This run is incomplete: 1 of its items never finished."])


def test_a_record_that_never_arrives_fails_the_run(project):
    project.pytester.makeconftest("""
        import pytest

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_protocol(item):
            return True if "floor[ssn" in item.name else None
    """)
    result = project.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*1 items gave no record: floor[[]ssn_-5dB[]]*"])


def test_a_failed_write_leaves_the_previous_results(project, monkeypatch):
    project.run("-k", "floor")
    before = {path: path.read_bytes() for path in project.out.iterdir() if path.is_file()}
    write = type(project.out).write_bytes

    def full_disk(path, data):
        if data.lstrip().lower().startswith(b"<!doctype"):
            raise OSError(28, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(type(project.out), "write_bytes", full_disk)
    result = project.run("-k", "cepstrum")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*Cannot write *index.html: No space left on device."])
    assert {path: path.read_bytes() for path in project.out.iterdir() if path.is_file()} == before


def test_merge_refuses_results_that_a_later_broken_run_left_behind(project, capsys):
    project.run("--maskbench-shard=1/1", "--maskbench-out=shard", "-k", "clean")
    assert main(["merge", "shard"]) == 0
    project.bench("import no_such_package")
    assert project.run("--maskbench-shard=1/1", "--maskbench-out=shard").ret == 2
    assert main(["merge", "shard"]) == 1
    assert "did not finish" in capsys.readouterr().err


def test_merge_does_not_guess_a_baseline_outside_the_project(project, capsys):
    project.run(
        "--maskbench-shard=1/1", "--maskbench-out=shard", "--maskbench-baseline=../b.json", "-k", "clean"
    )
    assert main(["merge", "shard"]) == 2
    assert "Give --baseline" in capsys.readouterr().err


def test_resume_watches_a_module_that_was_loaded_from_its_path(project):
    project.bench(CEPSTRUM, """
        import importlib.util
        spec = importlib.util.spec_from_file_location("model", "model.py")
        spec.loader.exec_module(model := importlib.util.module_from_spec(spec))
    """)  # fmt: skip
    for source, reused in (("K = 2", 0), (None, 2), ("K = 200", 0)):
        if source:
            project.pytester.makepyfile(model=source)
        project.run("--maskbench-resume").stdout.fnmatch_lines([f"Reused {reused} finished items."])


# Each reads a number in a way that neither the code's digest nor `depends=` shows.
UNDECLARED = """
import glob, os
import conftest

def mask(mixture, factor):
    return mixture.energy > float(factor) * np.median(mixture.energy, axis=1, keepdims=True)

@mb.mask_estimator
def mapped(mixture):
    return mask(mixture, np.memmap(os.environ["WEIGHTS"] + "/mapped.bin", float, "r")[0])

@mb.mask_estimator
def from_environment(mixture):
    return mask(mixture, os.environ["FACTOR"])

@mb.mask_estimator
def newest(mixture):
    return mask(mixture, np.load(max(glob.glob(os.environ["WEIGHTS"] + "/epoch*.npy"))))

@mb.speaker_model
def imported_first(audio):
    return np.log(mb.STFT().energy(audio.samples).mean(axis=1) + 1e-12)[:: int(conftest.FACTOR)]
"""


@pytest.fixture
def set_weights(project, tmp_path, monkeypatch):
    project.bench(FLOOR, UNDECLARED)
    project.pytester.makeconftest(
        "import os, numpy\nFACTOR = numpy.fromfile(os.environ['WEIGHTS'] + '/mapped.bin')[0]"
    )
    monkeypatch.setenv("WEIGHTS", str(tmp_path))

    def to(factor):
        np.array([factor], float).tofile(tmp_path / "mapped.bin")
        np.save(tmp_path / f"epoch{factor:03}.npy", factor)
        monkeypatch.setenv("FACTOR", str(factor))

    return to


def test_resume_notices_weights_that_nobody_declared(project, set_weights):
    options = "--maskbench-resume", "--maskbench-baseline=baseline.json"
    set_weights(1)
    project.run(*options, "--maskbench-update-baseline").stdout.fnmatch_lines(["Reused 0 finished items."])
    project.run(*options).stdout.fnmatch_lines(["Reused 10 finished items."])
    set_weights(200)
    result = project.run(*options)
    result.stdout.fnmatch_lines(["Reused 2 finished items."])
    assert result.ret == 1


@pytest.mark.parametrize("system", ["from_environment", "imported_first"])
def test_merge_refuses_shards_with_other_weights(project, set_weights, capsys, system):
    def merged_with_second_shard_at(factor):
        set_weights(factor)
        project.run("--maskbench-shard=2/2", "--maskbench-out=second", "-k", system)
        return main(["merge", "first", "second"])

    set_weights(1)
    project.run("--maskbench-shard=1/2", "--maskbench-out=first", "-k", system)
    assert merged_with_second_shard_at(1) == 0
    assert merged_with_second_shard_at(2) == 1
    assert f"{system} gave them other outputs for the same input" in capsys.readouterr().err
