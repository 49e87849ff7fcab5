import csv
import io
import os
import shutil
import subprocess

import pytest

from pytest_maskbench.cli import main
from pytest_maskbench.results.file import results_json
from tests.report.boards import FLOOR, Mask, Speaker, design, results_of

AWKWARD = "[a_b] 5% & \\x{$} --#~^<|>*"


@pytest.fixture(scope="module")
def two_test_sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    other = design().model_copy(update={"name": "lab & co", "fingerprint": "1"})
    runs = {
        "first": results_of([FLOOR, Mask("a", 0.8, 0.3), Mask(AWKWARD, 0.5, 0.5), Speaker("model", 3)]),
        "second": results_of([FLOOR, Mask("a", 0.65, 0.3), Mask("b", 0.9, 0.5)], other),
    }
    for name, results in runs.items():
        (folder / f"{name}.json").write_text(results_json(results), encoding="utf-8")
    return [str(folder / f"{name}.json") for name in runs]


@pytest.fixture
def table(two_test_sets, capsys):
    def table(*options):
        assert main(["table", *two_test_sets, *options]) == 0
        return capsys.readouterr().out

    return table


def test_test_sets_stand_side_by_side_with_bold_and_paired_changes(table):
    values, changes, caption = table("--metric", "stoi", "--condition", "babble_5dB").split("\n\n")
    head, _, *rows = (
        [cell.split(" (")[0] for cell in line[2:-2].split(" | ")] for line in values.splitlines()
    )
    assert head == ["System", "made-up, babble_5dB: STOI ↑", "lab \\& co, babble_5dB: STOI ↑"]
    assert rows[0] == ["a", "**0.850**", "0.700"]
    assert rows[-1] == ["b", "\N{EN DASH}", "**0.950**"]
    assert changes.startswith("| Change from unprocessed |")
    assert "\n| a | +0.200 (0.19" in changes
    assert "Bold: no other system is better" in caption


def test_csv_has_a_row_for_each_system_and_test_set_and_keeps_fractions(table):
    rows = {(r["system"], r["suite"]): r for r in csv.DictReader(io.StringIO(table("--format", "csv")))}
    first, second = rows["a", "made-up"], rows["a", "lab & co"]
    assert [float(row["stoi_change"]) for row in (first, second)] == pytest.approx([0.2, 0.05], abs=1e-5)
    assert float(first["stoi_change_ci_low"]) < 0.2 < float(first["stoi_change_ci_high"])
    assert (first["stoi_bold"], second["stoi_bold"]) == ("true", "false")
    assert 0 < float(rows["model", "made-up"]["eer"]) < 0.2


def test_latex_compiles_and_names_stay_text(table, tmp_path):
    text = table("--format", "latex", "--metric", "stoi", "--metric", "eer")
    assert r"{[}a\_b{]} 5\% \& \textbackslash{}x\{\$\} {-}{-}" in text
    assert "a & \\textbf{0.800} &" in text
    assert "$-$0.100" in text
    if not shutil.which("pdflatex") and os.environ.get("CI") != "true":
        pytest.skip("no pdflatex on PATH: `apt-get install texlive-latex-recommended`")
    start = "\\documentclass[twocolumn]{article}\\usepackage{booktabs}\\begin{document}\n"
    (tmp_path / "paper.tex").write_text(f"{start}{text}\\end{{document}}\n", encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        input=b"",
    )
    assert done.returncode == 0, done.stdout.decode()
    assert b"Overfull" not in done.stdout


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--metric=stio", "Did you mean 'stoi'?"),
        ("--condition=reverb", "no condition of lab & co named 'reverb'"),
    ],
)
def test_an_unknown_name_is_refused(two_test_sets, capsys, option, message):
    assert main(["table", *two_test_sets, option]) == 1
    assert message in capsys.readouterr().err
