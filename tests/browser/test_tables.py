import csv
import io
import re

import pytest
from playwright.sync_api import expect

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli import main
from pytest_maskbench.results.file import results_json
from tests.browser.conftest import everything
from tests.browser.reading import column, exported, names

BY_STOI = ["smooth", "sharp_twin", "sharp", "denoiser", "unprocessed", "broken", "ideal"]
BY_EER = ["strong", "chained", "weak", "distance"]


def sort_by(page, label):
    page.locator("#mask").get_by_role("button", name=label, exact=True).click()


def test_ties_are_ties_and_oracles_and_failures_stand_apart(page):
    assert names(page) == BY_STOI
    assert column(page, ".rank") == ["1", "2\N{EN DASH}3", "2\N{EN DASH}3", "4", "5", "", "1"]
    assert "raised ZeroDivisionError" in column(page, ".reason")[0]
    assert column(page, ".gain")[0].startswith("+0.200")


def test_sorting_moves_rows_ranks_and_gains(page):
    sort_by(page, "H-FA ↑")
    assert names(page) == ["sharp", "sharp_twin", "smooth", "unprocessed", "denoiser", "broken", "ideal"]
    assert column(page, ".rank")[:5] == ["1", "2", "3", "4", ""]
    assert column(page, ".gain")[0].startswith("+0.500")
    sort_by(page, "H-FA ↑")
    assert names(page) == ["unprocessed", "smooth", "sharp_twin", "sharp", "denoiser", "broken", "ideal"]
    expect(page.locator("#mask [aria-sort]:visible")).to_have_attribute("aria-sort", "ascending")


def test_the_lowest_error_rate_comes_first_and_a_chain_shows_its_change(page):
    assert names(page, "speaker") == BY_EER
    alone, chained = (float(re.match(r"[\d.]+", text)[0]) for text in column(page, ".sorted", "speaker")[:2])
    fraction = Board(everything()).table("speaker").rows[0].cells["eer"].value
    assert column(page, ".sorted", "speaker")[0].startswith(f"{fraction:.2%}")
    gains = column(page, ".gain", "speaker")
    assert [bool(gain) for gain in gains] == [False, True, False, False]
    assert float(gains[1].split()[0]) == pytest.approx(chained - alone, rel=0.01)
    page.get_by_role("link", name="harmed by its front end").click()
    expect(page.locator("#front-ends li")).to_contain_text("denoiser improves STOI overall by 0.050")


def test_filtering_by_name_and_condition(page):
    section = page.locator("#mask")
    section.get_by_label("Name").fill("SHARP, ideal")
    assert names(page) == ["sharp_twin", "sharp", "ideal"]
    section.get_by_role("combobox").select_option("babble_5dB")
    assert "0.750" in column(page, ".sorted")[1]
    section.get_by_label("Name").fill('"sharp", ide')
    assert names(page) == ["sharp", "ideal"]
    section.get_by_label("Name").fill("nobody")
    assert names(page) == []
    expect(section.get_by_role("status")).to_have_text("No system has such a name.")


def test_other_metrics_are_shown_on_demand(page):
    hits = page.locator("#mask").get_by_role("button", name="Hits ↑")
    expect(hits).to_be_hidden()
    page.locator("#mask").get_by_label("All metrics").check()
    expect(hits).to_be_visible()


def test_back_undoes_one_change_at_a_time(page):
    finding = page.locator(".finding").first
    finding.locator("summary").first.click()
    sort_by(page, "H-FA ↑")
    page.locator("#mask").get_by_label("Name").press_sequentially("twin")
    page.locator("#disagreements").get_by_label("System").select_option("sharp_twin")
    page.go_back()
    assert names(page) == ["sharp_twin"]
    page.go_back()
    assert names(page)[:3] == ["sharp", "sharp_twin", "smooth"]
    page.go_back()
    assert names(page) == BY_STOI
    expect(finding).to_have_attribute("open", "")


def test_a_phone_shows_the_sorted_column_the_focused_heading_and_a_flags_differences(visit, address):
    page = visit(f"{address}#mask.sort=gamma&open=0", viewport={"width": 390, "height": 500})
    table = page.locator("#mask .scroll:visible")

    def in_the_clear(heading):
        own, pinned = heading.bounding_box(), table.locator("thead .system").bounding_box()
        return pinned["x"] + pinned["width"] - 1 <= own["x"] <= 390 - own["width"]

    assert in_the_clear(table.locator("[aria-sort]"))
    table.get_by_role("button", name="Gamma").focus()
    for _ in range(3):
        page.keyboard.press("Shift+Tab")
        assert in_the_clear(page.locator("th:has(:focus)"))
    table.evaluate("table => table.scrollTop = 999")
    assert table.evaluate("table => table.scrollTop") > 0
    assert table.locator("thead .system").bounding_box()["y"] == pytest.approx(
        table.bounding_box()["y"], abs=2
    )
    difference = page.locator(".finding[open] td").last.bounding_box()
    assert difference["x"] + difference["width"] < 390


def test_a_view_has_its_own_link(page, visit):
    page.locator("#mask").get_by_role("combobox").select_option("babble_-5dB")
    page.locator("#mask").get_by_label("Name").fill("s")
    sort_by(page, "SI-SDR ↑")
    other = visit(page.url)
    assert names(other) == ["denoiser", "sharp", "sharp_twin", "smooth", "unprocessed"]
    assert column(other, ".sorted")[0].startswith(("5.9", "6.0"))
    expect(other.locator("#mask-title")).to_be_in_viewport()


def test_a_link_to_another_boards_view_gives_the_usual_one(visit, address):
    page = visit(
        f"{address}#mask.condition=gone&mask.sort=gone&left=gone&utterance=9&speaker.model=gone&at=%"
    )
    assert names(page) == BY_STOI


def test_sorting_by_keyboard(page):
    page.locator("#mask").get_by_role("button", name="STOI ↑", exact=True).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert names(page)[0] == "sharp"


def test_tables_show_without_javascript(visit, address):
    page = visit(address, java_script_enabled=False)
    assert names(page) == BY_STOI
    assert names(page, "speaker") == BY_EER
    expect(page.locator(".finding").first).to_contain_text("prefers")
    page.locator("#mask summary", has_text="babble_0dB").click()
    assert names(page) == BY_STOI * 2


def test_exports_follow_the_view(visit, address):
    page = visit(f"{address}#mask.condition=babble_5dB&mask.name=sharp,broken&mask.sort=hit_minus_fa")
    sharp, twin, broken = csv.DictReader(io.StringIO(exported(page, "CSV")))
    assert (sharp["system"], twin["system"], broken["status"], broken["stoi"]) == (
        "sharp",
        "sharp_twin",
        "failed",
        "",
    )
    assert float(sharp["stoi_ci_low"]) < float(sharp["stoi"]) == pytest.approx(0.75)
    assert (twin["hit_minus_fa_best_rank"], float(twin["stoi_change"])) == ("2", pytest.approx(0.1002))


def test_the_buttons_give_the_commands_text(page, tmp_path, capsys):
    (tmp_path / "results.json").write_text(results_json(everything()), encoding="utf-8")
    for kind in ("CSV", "Markdown", "LaTeX"):
        assert main(["table", str(tmp_path), "--task", "mask", "--format", kind.lower()]) == 0
        assert exported(page, kind) == capsys.readouterr().out
