import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

import pytest_maskbench as mb
from pytest_maskbench.board.board import Board
from pytest_maskbench.cli import main
from pytest_maskbench.results.combine import latest_of_each
from pytest_maskbench.results.file import results_json
from tests.project import FLOOR
from tests.synthetic import CONDITIONS, results_with


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, results):
    Path(name).write_text(results_json(results))
    return name


def means(folder):
    table = mb.load_results(folder)
    return (
        table[(table.metric == "stoi") & (table.condition == "all")]
        .set_index("system")
        .value.round(2)
        .to_dict()
    )


def test_report_shows_each_system_from_its_latest_run_and_keeps_the_history():
    runs = {
        "new.json": results_with({"a": {"stoi": 0.7}}, day=3),
        "old.json": results_with({"a": {"stoi": 0.5}, "b": {"stoi": 0.6}}, day=1),
    }
    assert main(["report", *(saved(*run) for run in runs.items()), "-o", "site"]) == 0
    assert means("site") == {"a": 0.7, "b": 0.6}
    history = Board(latest_of_each(runs), list(runs.values())).history
    assert {name: [round(run.cells["stoi"].value, 2) for run in past] for name, past in history.items()} == {
        "a": [0.5, 0.7]
    }
    assert main(["report", "site", "old.json", "-o", "site"]) == 1


def test_a_board_takes_only_whole_entries_on_its_suite(capsys):
    run = results_with({"a/b": {"stoi": 0.7}, "A b": {"stoi": 0.6}})
    command = ["board", "entries", "--fingerprint=f"]
    assert main([*command, "--add", saved("run.json", run)]) == 0
    assert len(list(Path("entries").iterdir())) == 2
    assert main([*command, "--add", saved("run.json", results_with({"A b": {"stoi": 0.8}}))]) == 0
    assert means("site") == {"a/b": 0.7, "A b": 0.8}
    assert "self-reported" in Path("site/index.html").read_text(encoding="utf-8").lower()

    failed = run.changed(records=[run.records[0].model_copy(update={"status": "failed"}), *run.records[1:]])
    assert main([*command, "--add", saved("run.json", failed)]) == 1
    assert "is incomplete: a/b[babble_-5dB] is failed" in capsys.readouterr().err
    assert main(command) == 0
    assert main(["board", "entries"]) == 1
    assert "has the fingerprint f" in capsys.readouterr().err
    shutil.copy("entries/a-b.json.gz", "entries/copy.json.gz")
    assert main(command) == 1
    assert "both hold a system called a/b" in capsys.readouterr().err


def test_a_listening_test_finds_the_metric_that_made_it(capsys):
    stoi = {"a": np.linspace(0.5, 0.8, 6), "b": np.linspace(0.55, 0.85, 6)}
    run = results_with(
        {"a": {"stoi": stoi["a"], "hit_minus_fa": 0.5}, "b": {"stoi": stoi["b"], "hit_minus_fa": 0.4}},
        noise=0,
    )
    rows = [
        f"{system.upper()},{condition.name},{90 / (1 + np.exp(9.7 - 15 * value)) + listener}"
        for system in stoi
        for condition, value in zip(CONDITIONS, stoi[system], strict=True)
        for listener in (-3, 3)
    ]
    Path("heard.csv").write_text("\n".join(["system,condition,score", *rows]))
    assert main(["listeners", saved("run.json", run), "heard.csv"]) == 0
    out = capsys.readouterr().out
    best, worst = (line.split() for line in out.splitlines()[2:4])
    assert (best[0], best[1], float(best[2]) < 0.01, best[4:]) == (
        "stoi",
        "12",
        True,
        ["1.000", "0", "of", "6"],
    )
    assert (worst[0], worst[5:]) == ("hit_minus_fa", ["6", "of", "6"])
    assert "listeners prefer b by" in out

    Path("heard.csv").write_text("system,condition,score\na,babble_5db,3\na,bable_0dB,3")
    assert main(["listeners", "run.json", "heard.csv"]) == 1
    assert "Did you mean 'babble_0dB'?" in capsys.readouterr().err


def test_init_overwrites_and_shadows_nothing(capsys):
    Path("bench_starter.py").write_text("mine")
    Path("pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    assert main(["init"]) == 0
    assert Path("bench_starter.py").read_text() == "mine"
    assert not Path("pytest.ini").exists()
    assert 'maskbench_suite = "demo"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"", b"maskbench-results/\n"), (b"a\r\n\xe9", b"a\r\n\xe9\r\nmaskbench-results/\r\n")],
)
def test_init_has_git_ignore_the_results_once(before, after):
    Path(".gitignore").write_bytes(before)
    assert [main(["init"]), main(["init"])] == [0, 0]
    assert Path(".gitignore").read_bytes() == after


def test_init_gates_on_the_baseline_that_is_there(project):
    project.bench(FLOOR)
    shutil.copytree(project.suite.parent, project.path / "data")
    project.suite = "data/small.yaml"
    project.run("--maskbench-baseline=baseline.json", "--maskbench-update-baseline")
    assert main(["init"]) == 0
    assert not Path("bench_starter.py").exists()
    project.bench(FLOOR.replace(" > ", " < "))
    project.pytester.runpytest_inprocess("--maskbench").assert_outcomes(passed=2, failed=1)
    assert "A gate failed: floor[" in (project.out / "index.html").read_text(encoding="utf-8")


def test_the_starter_workflow_runs_and_passes_its_gate():
    assert main(["init"]) == 0
    steps = yaml.safe_load(Path(".github/workflows/maskbench.yml").read_text())["jobs"]["benchmark"]["steps"]
    (command,) = (step["run"] for step in steps if "pytest --maskbench" in step.get("run", ""))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "pass  floor_tracker[all] stoi is" in done.stdout
    assert Path(steps[-1]["with"]["path"], "index.html").exists()


@pytest.mark.skipif(
    not shutil.which("actionlint") and os.environ.get("CI") != "true", reason="needs actionlint"
)
def test_the_workflows_pass_actionlint():
    main(["init"])
    workflows = [
        ".github/workflows/maskbench.yml",
        *Path(__file__).parents[2].glob(".github/workflows/*.yml"),
    ]
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pytest_maskbench", "--help"],
        capture_output=True,
        text=True,
    )
    assert "compare" in done.stdout
    assert "numpy" not in done.stderr
