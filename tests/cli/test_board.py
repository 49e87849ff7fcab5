"""What a published board keeps beside its scores."""

import gzip
from pathlib import Path

import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli import main
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.metrics.selection import listed_metrics
from pytest_maskbench.report.output import write_output
from pytest_maskbench.results.evidence import read_evidence
from pytest_maskbench.results.file import read_results, results_json
from tests.report.boards import FLOOR, Mask, design, evidence_of, results_of

BOARD = ["board", "entries", f"--fingerprint={design().fingerprint}"]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add(*entries, options=(), optional=()):
    metrics = listed_metrics(None) | {name: CATALOG[name] for name in optional}
    results = results_of([*entries, FLOOR], metrics=metrics)
    evidence = evidence_of(results)
    write_output(Board(results), evidence, Path("run"))
    assert main([*BOARD, "--add=run", *options]) == 0
    return evidence


def test_entries_keep_their_evidence_until_they_are_replaced():
    first = add(Mask("a", 0.7, 0.5), Mask("b", 0.75, 0.4))
    second = add(Mask("b", 0.8, 0.3))
    assert main([*BOARD, "-o", "again"]) == 0
    shown = read_evidence(read_results(Path("again")), Path("again"))
    assert len(shown) == len(list(Path("entries/evidence").iterdir())) == 9
    for item, examples in shown.items():
        expected = (second if item[0] == "b" else first)[item]
        assert [each.audio.tobytes() for each in examples] == [each.audio.tobytes() for each in expected]


def test_a_plain_entry_still_counts_and_is_replaced_in_place():
    add(Mask("a", 0.7, 0.5))
    packed = Path("entries/a.json.gz")
    Path("entries/a.json").write_bytes(gzip.decompress(packed.read_bytes()))
    packed.unlink()
    add(Mask("a", 0.8, 0.5))
    assert not packed.exists()
    entry = read_results(Path("entries/a.json"))
    assert Path("entries/a.json").read_text(encoding="utf-8") == results_json(entry)
    assert entry.record("a", "babble_0dB").values["stoi"].mean() == pytest.approx(0.8)


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data[:50] + data[90:]])
def test_a_damaged_entry_is_named(capsys, damage):
    add(Mask("a", 0.7, 0.5))
    entry = Path("entries/a.json.gz")
    entry.write_bytes(damage(entry.read_bytes()))
    assert main(BOARD) == 1
    assert f"{entry} is damaged" in capsys.readouterr().err


def test_the_unprocessed_row_gains_optional_measures_and_loses_none():
    for asked, kept in (
        ([], []),
        (["pesq"], ["pesq"]),
        (["wer"], ["pesq"]),
        (["pesq", "wer"], ["pesq", "wer"]),
    ):
        add(Mask("a", 0.7, 0.5), optional=asked)
        metrics = read_results(Path("entries/unprocessed.json.gz")).metrics
        assert [name for name in ("pesq", "wer") if name in metrics] == kept


def test_a_row_links_to_its_repository():
    add(Mask("a", 0.7, 0.5), options=["--repository=https://code.example/lab/a"])
    add(Mask("b", 0.8, 0.3))
    assert Path("site/index.html").read_text(encoding="utf-8").count('href="https://code.example/lab/a"') == 1


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "https://ann:hunter2@code.example", "https://x/?t=1"]
)
def test_a_repository_must_be_a_plain_web_address(capsys, address):
    add(Mask("a", 0.7, 0.5))
    assert main([*BOARD, "--add=run", f"--repository={address}"]) == 1
    assert "takes an https:// address" in capsys.readouterr().err


def test_a_board_links_to_another_and_knows_the_built_in_suites_by_name(capsys):
    add(Mask("a", 0.7, 0.5), options=["--link", "<Rooms>", "rooms/index.html"])
    assert '<a href="rooms/index.html">&lt;Rooms&gt;' in Path("site/index.html").read_text(encoding="utf-8")
    assert main(["board", "entries", "--fingerprint=librispeech-rooms"]) == 1
    assert "the board has 2b5918473eeb2f37" in capsys.readouterr().err
