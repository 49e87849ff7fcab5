"""The terminal and a notebook show what the board decides."""

import pytest

import pytest_maskbench as mb
from pytest_maskbench.board.board import Board
from pytest_maskbench.metrics.selection import select
from pytest_maskbench.report.headlines import headline_of
from pytest_maskbench.report.notebook import notebook_html
from pytest_maskbench.report.summary import show_board
from pytest_maskbench.report.terminal import Screen
from tests.report.boards import FLOOR, WITHOUT_SNR, Mask, design, results_of
from tests.systems import denoiser

ENHANCER = Mask("denoiser", 0.8, 0.6, kind="enhancer")


def board_of(entries, listed=None, suite=None):
    return Board(results_of([FLOOR, *entries], suite, metrics=select(listed, [], 16_000).metrics))


def printed(board):
    screen = Screen()
    show_board(screen, board)
    return str(screen)


def table_lines(board):
    return printed(board).partition("Under a value")[0].splitlines()[1:]


def headings(board):
    return [line.split()[1:] for line in table_lines(board) if line.startswith("system")]


@pytest.mark.parametrize(
    ("listed", "columns"),
    [
        (["si_sdr"], ["SI-SDR", "gain"]),
        (["hit_minus_fa", "si_sdr"], ["SI-SDR", "gain", "H-FA"]),
        (["stoi", "hit"], ["STOI", "gain", "Hits"]),
    ],
)
def test_what_is_asked_for_is_shown_and_what_all_have_leads(listed, columns):
    board = board_of([ENHANCER, Mask("mask", 0.7, 0.5)], listed)
    assert headings(board) == [columns]
    assert headline_of(board, board.opening_tables("mask")[0]).leaders == "denoiser"


@pytest.mark.parametrize(
    ("metric", "card", "line"),
    [
        ("si_sdr", "<b>SI-SDR ", "Rank and gain are by SI-SDR."),
        ("hit_minus_fa", "No result", "denoiser: it has a value on none of this run's metrics"),
    ],
)
def test_an_enhancer_on_a_suite_of_one_metric(one_condition, tmp_path, metric, card, line):
    suite = one_condition.with_name(f"only-{metric}.yaml")
    suite.write_text(one_condition.read_text() + f"metrics: [{metric}]\n")
    result = mb.evaluate(denoiser, suite, progress=False)
    page = result.write(tmp_path).read_text(encoding="utf-8")
    assert line in repr(result)
    assert card in page
    assert "Nothing was tested" in page
    assert "No disagreement" not in repr(result) + result._repr_html_()


@pytest.mark.parametrize(("name", "blocks"), [("spectral_subtraction", 1), ("x" * 45, 2)])
def test_the_default_metrics_fit_80_columns(name, blocks):
    board = board_of([Mask(name, 0.8, 0.3)])
    assert max(map(len, table_lines(board))) <= 80
    assert len(headings(board)) == blocks
    shown = [word for block in headings(board) for word in block]
    assert shown == ["STOI", "gain", "H-FA", "EER", "ESTOI", "SI-SDR", "Gamma"]


def test_a_mean_over_fewer_conditions_says_so():
    board = board_of([Mask("mask", 0.7, 0.5)], suite=design(others=WITHOUT_SNR))
    assert "H-FA ↑<br><small>4 of 5 conditions</small>" in notebook_html(board)
    assert "STOI ↑<br><small></small>" in notebook_html(board)


def test_a_notebook_gets_the_opening_table_with_names_as_text():
    html = notebook_html(board_of([Mask("<script>x</script>", 0.8, 0.3), Mask("other", 0.7, 0.5)]))
    assert "<script" not in html
    assert "<th>&lt;script&gt;x&lt;/script&gt;</th><td>1</td><td><b>0.800</b>" in html.replace("\n", "")
    assert "H-FA prefers other" in html
