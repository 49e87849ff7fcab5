"""Whatever writes an output folder loses no file, and leaves no mixture of two runs."""

import shutil
from pathlib import Path

import pytest

from pytest_maskbench.cli import main
from pytest_maskbench.data.files import write_files
from pytest_maskbench.errors import DataError
from pytest_maskbench.results.file import results_json
from pytest_maskbench.results.folder import claim, mark
from tests.project import LOG
from tests.synthetic import results_with

UPDATE = ["--baseline=baseline.json", "--update-baseline"]
COMMANDS = {
    "score": ["score", "--key=key", "scores", *UPDATE],
    "merge": ["merge", "run.json", *UPDATE],
    "report": ["report", "run.json"],
    "board": ["board", "entries", "--fingerprint=f", "--add=run.json"],
}
THEIRS = {
    "index.html": "<!doctype html><title>My maskbench notes</title>",
    "results.json": '{"format": 1, "accuracy": 0.9}',
    "results.csv": "system,value\na,1\n",
    "disagreements.csv": "who,why\n",
}


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    Path("key").write_text("1 a/1 a/2\n0 a/1 b/2\n0 b/1 a/2\n1 b/1 b/2\n")
    Path("scores").write_text("a/1 a/2 2\na/1 b/2 0.5\nb/1 a/2 -1\nb/1 b/2 3\n")
    Path("run.json").write_text(results_json(results_with({"a": {"stoi": 0.7}}).changed(shard=(1, 1))))
    Path("baseline.json").write_text(results_json(results_with({"a": {"stoi": 0.5}})))


def run(command):
    if command != "merge":
        Path("run.json").write_text(results_json(results_with({"a": {"stoi": 0.7}})))
    return main([*COMMANDS[command], "-o", "out"])


def files():
    found = (path for path in Path().rglob("*") if path.is_file() and path.name not in ("lock", "run.json"))
    return {path: path.read_bytes() for path in found}


def fail_renames(monkeypatch, fails):
    replace = Path.replace

    def failing(path, target):
        if fails(Path(target)):
            raise PermissionError(13, "In use")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_spares_an_unrelated_file(inputs, command, name, capsys):
    Path("out", name).write_text(THEIRS[name])
    before = files()
    assert run(command) == 1
    assert f"{name} was not written by maskbench" in capsys.readouterr().err
    assert files() == before


def test_pytest_spares_an_unrelated_page_and_runs_no_system(project):
    project.bench(LOG, "@mb.enhancer\ndef same(mixture):\n    log('ran')\n    return mixture.samples\n")
    page = project.pytester.mkdir("site") / "index.html"
    page.write_text(THEIRS["index.html"])
    result = project.run("--maskbench-out=site")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*index.html was not written by maskbench*"])
    assert (list(page.parent.iterdir()), page.read_text()) == ([page], THEIRS["index.html"])
    assert not project.calls()


def test_an_unrelated_badge_is_spared(inputs):
    write_files({Path("out/badges/a.svg"): "<svg/>"})
    before = files()
    assert run("report") == 1
    assert files() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_our_own_files_are_replaced_and_others_stay(inputs, command):
    formats = Path(__file__).parents[1] / "results" / "formats"
    shutil.copy(formats / "1.json", "out/results.json")
    shutil.copy(formats / "1.csv", "out/results.csv")
    Path("out/index.html").write_text("\n<!doctype html>\n<title>x leaderboard · maskbench</title>", "utf-8")
    Path("out/notes.txt").write_text("mine")
    assert (run(command), run(command)) == (0, 0)
    assert "format-sample" not in Path("out/results.json").read_text()
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_changes_while_another_run_has_the_folder(inputs, command, capsys):
    before = files()
    with claim(Path("out")):
        assert run(command) == 1
    assert "Another run is writing" in capsys.readouterr().err
    assert files() == before


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("command", ["score", "merge"])
def test_a_failed_rename_leaves_the_earlier_files_and_baseline(inputs, command, name, monkeypatch, capsys):
    assert main(["report", "baseline.json", "-o", "out"]) == 0
    Path("out/results.csv").unlink()
    before = files()
    fail_renames(monkeypatch, lambda target: target.name == name)
    assert run(command) == 1
    assert f"{name}: In use" in capsys.readouterr().err
    assert files() == before


def test_an_earlier_file_that_cannot_be_put_back_is_kept_and_named(tmp_path, monkeypatch):
    write_files({tmp_path / "a": "old"})
    outcomes = iter([False, True, True])
    fail_renames(monkeypatch, lambda _: next(outcomes))
    with pytest.raises(DataError, match="its earlier copy is") as raised:
        write_files({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert Path(str(raised.value).partition("copy is ")[2].rstrip(".")).read_text() == "old"


def test_a_report_does_not_pass_older_results_off_as_the_last_run(inputs, capsys):
    assert run("report") == 0
    mark(Path("out"), unfinished=True)
    assert main(["report", "out", "-o", "out"]) == 1
    assert "did not finish" in capsys.readouterr().err
