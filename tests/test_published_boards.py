"""The boards that `make site` builds."""

from pathlib import Path

import pytest

from pytest_maskbench.cli import main
from tests.report.reading import data_of

BOARDS = Path(__file__).parents[1] / "leaderboard"


def test_the_entries_stay_small():
    assert 0 < sum(path.stat().st_size for path in BOARDS.rglob("*") if path.is_file()) <= 25e6


@pytest.mark.parametrize(("folder", "suite"), [("entries", "librispeech"), ("rooms", "librispeech-rooms")])
def test_every_flag_has_its_evidence_and_the_speech_its_credit(tmp_path, folder, suite):
    assert main(["board", str(BOARDS / folder), f"--fingerprint={suite}", "-o", str(tmp_path)]) == 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    quotes = [markup for finding in data_of(page)["findings"] for _, markup in finding["quotes"]]
    # A flag between speaker models has no evidence to show.
    of_masks = [markup for markup in quotes if 'class="evidence' in markup]
    assert of_masks
    assert all("data-condition=" in markup for markup in of_masks)
    assert "CC BY 4.0" in page
