import re
from base64 import b64decode
from statistics import NormalDist
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from benchmarks.group_flag_rate import simulated
from pytest_maskbench.suites.design import Condition
from tests.browser.reading import figure, names
from tests.report.boards import CROSSING, FLOOR, Mask, crowd, design, evidence_of, ideal_mask, results_of

PLAY_TO_THE_END = """audio => new Promise((end, fail) => {
    audio.onended = () => end(audio.currentTime);
    audio.play().catch(fail);
})"""


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def label(plot, text):
    return plot.locator("svg text").filter(has_text=re.compile(f"^{re.escape(text)}$"))


def label_texts(plot, pattern):
    return plot.locator("svg text").filter(has_text=re.compile(pattern)).all_text_contents()


def mark(plot, title):
    return plot.locator(f'path:has(> title:text-matches("^{title}"))')


def area(plot, kind):
    return sum(map(int, re.findall(r"h-(\d+)", mark(plot, kind).get_attribute("d"))))


def areas(plot):
    """The number of units drawn as each kind of error."""
    return {kind: area(plot, kind) for kind in ("Hit", "Miss", "False alarm")}


def test_from_a_row_to_its_disagreement_to_its_errors_and_audio(page):
    row = page.locator("#mask [data-row]:visible", has_text="Smooths")
    row.get_by_role("link", name="2 disagreements").click()
    expect(page.locator(".finding")).to_have_count(2)
    finding = page.locator(".finding", has_text="H-FA prefers sharp by 0.200")
    finding.locator("summary").first.click()
    expect(finding.get_by_role("row", name="Gamma")).to_be_visible()
    expect(finding.locator("figure h3")).to_have_text(["sharp", "smooth"])
    assert finding.get_by_label("Output of sharp").evaluate(PLAY_TO_THE_END) == pytest.approx(0.5, abs=0.2)


def test_a_marker_leads_to_the_sentence_errors_and_audio_of_the_chosen_condition(publish, visit):
    results = results_of([*CROSSING, FLOOR])
    evidence = evidence_of(results)
    page = visit(publish(results, evidence))
    marker = page.locator("#mask [data-row]:visible", has_text="rising").get_by_role("link")
    # The mean has no flag of its own.
    expect(marker).to_have_text("⇄ 1")
    for condition, by_stoi in (("babble_5dB", "rising"), ("babble_-5dB", "flat")):
        page.locator("#mask").get_by_role("combobox").select_option(condition)
        marker.click()
        finding = page.locator(".finding")
        expect(finding.locator(".sentence")).to_have_text(
            re.compile(f"^In {condition}, .*, but STOI prefers {by_stoi} ")
        )
        if by_stoi == "rising":
            finding.locator("summary").first.click()
        expect(finding.locator("caption")).to_have_text(f"What differs in {condition}")
        expect(finding.locator(".evidence")).to_contain_text(f"in {condition}, where this is flagged")
        own, truth = (evidence[name, condition][0] for name in ("rising", "unprocessed"))
        assert areas(finding.locator("figure", has_text="rising"))["Hit"] == own.mask.sum()
        heard = {
            "Output of rising": own.audio,
            "Clean speech": truth.clean,
            "Unprocessed mixture": truth.audio,
        }
        for name, clip in heard.items():
            source = finding.get_by_label(name).get_attribute("src")
            assert b64decode(source.partition(",")[2]) == clip.tobytes()


def test_without_an_ideal_mask_no_unit_is_drawn_as_an_error(publish, visit):
    suite = design(noises=(), others=[Condition(name="telephone", lacks=("ideal_mask",))])
    results = results_of([Mask("a", 0.7, 0.3), FLOOR], suite)
    evidence = evidence_of(results)
    plot = figure(visit(publish(results, evidence)), "a")
    expect(plot).to_contain_text("no ideal mask")
    expect(mark(plot, "Miss")).to_have_count(0)
    assert area(plot, "Kept") == evidence["a", "telephone"][0].derived.sum()


def test_a_flag_without_evidence_says_so(publish, visit):
    page = visit(publish(results_of([*CROSSING, FLOOR])) + "#open=0")
    expect(page.locator(".finding .evidence")).to_contain_text("came without error maps or audio")


def test_every_finding_can_be_reached(publish, visit):
    entries = crowd(16)
    page = visit(publish(results_of(entries)))
    total = int(re.search(r"3 of (\d+)", page.locator("#findings-count").inner_text())[1])
    while (more := page.get_by_role("button", name="Show more")).is_visible():
        more.click()
    assert len(set(page.locator(".pair").all_inner_texts())) == total > 28


def test_error_maps_show_masks_of_one_kind(visit, address):
    ideal = ideal_mask(51)
    native = areas(figure(visit(f"{address}#left=sharp&right=smooth"), "sharp"))
    assert (native["Hit"] + native["Miss"], native["False alarm"]) == (ideal.sum(), 0)
    assert native["Miss"] == pytest.approx(ideal.sum() / 5, rel=0.2)
    # Beside an enhancer it is the derived mask, which here is the mask's opposite.
    derived = areas(figure(visit(f"{address}#left=sharp&right=denoiser"), "sharp"))
    assert derived == {"Hit": native["Miss"], "Miss": native["Hit"], "False alarm": (~ideal).sum()}


def test_points_lie_at_their_values(page):
    scatter = figure(page, "H-FA against STOI")
    (sharp_x, sharp_y), (_, smooth_y), (_, floor_y) = (
        centre(mark(scatter, f"{name}:")) for name in ("sharp", "smooth", "unprocessed")
    )
    assert sharp_x == pytest.approx(
        sum(centre(label(scatter, at).first)[0] for at in ("0.4", "0.6")) / 2, abs=1.5
    )
    assert sharp_y == pytest.approx((smooth_y + floor_y) / 2, abs=1)
    expect(mark(scatter, "denoiser:")).to_have_count(0)

    others = figure(page, "STOI in the other conditions")
    x, y = centre(mark(others, "smooth, reverb"))
    assert x == pytest.approx(centre(label(others, "0.80").or_(label(others, "0.8")))[0], abs=1.5)
    assert centre(label(others, "clean"))[1] < centre(label(others, "reverb+babble_5dB"))[1] < y


def test_ties_are_drawn_apart_and_agreement_gives_its_counts(page):
    ranks = figure(page, "Ranks across metrics")
    bars = ranks.locator("title").filter(has_text=re.compile(" on STOI$")).all_text_contents()
    assert bars == [f"{name}: rank 2\N{EN DASH}3 on STOI" for name in ("sharp_twin", "sharp")]
    counts = label_texts(figure(page, "Agreement between metrics"), "^n = ")
    # H-FA against STOI lacks the enhancer, and EER against STOI does not.
    assert counts[:2] == ["n = 4", "n = 5"]


def test_a_filtered_system_is_labelled_in_a_crowd(publish, visit):
    entries = [Mask(f"system_{number}", 0.7 + number / 1e4, 0.4) for number in range(10, 28)]
    address = publish(results_of([FLOOR, *entries], design(5, 1)))
    page = visit(f"{address}#mask.name=system_1", viewport={"width": 390, "height": 800})
    found = label_texts(figure(page, "H-FA against STOI"), "^system_1")
    assert sorted(found) == [f"system_{number}" for number in range(10, 20)]


def test_the_curves_follow_the_tables_condition_and_mark_two_models(visit, address):
    page = visit(f"{address}#speaker.condition=reverb&speaker.model=weak&speaker.other=strong")
    plot = figure(page, "DET curves")
    expect(plot.locator("figcaption b")).to_have_text("reverb")
    expect(page.locator("#errors").get_by_label("Condition")).to_have_value("reverb")
    assert centre(mark(plot, "EER of strong"))[0] < centre(mark(plot, "EER of weak"))[0]


def test_det_axes_are_normal_deviates_and_the_operating_point_lies_on_them(visit, address):
    page = visit(f"{address}#speaker.model=weak")
    plot = figure(page, "DET curves")
    at_5, at_20, at_50 = (centre(label(plot, tick).first)[0] for tick in ("5%", "20%", "50%"))
    deviate = NormalDist().inv_cdf
    per_deviate = (at_5 - at_50) / deviate(0.05)
    assert at_20 == pytest.approx(at_50 + per_deviate * deviate(0.2), abs=1.5)
    row = figure(page, "Scores of weak").get_by_role("row", name="EER")
    false_alarm = float(row.get_by_role("cell").last.inner_text().rstrip("%")) / 100
    assert centre(mark(plot, "EER"))[0] == pytest.approx(at_50 + per_deviate * deviate(false_alarm), abs=1.5)


def test_inverted_scores_are_explained(page):
    expect(page.locator("#errors")).not_to_contain_text("look inverted")
    page.locator("#errors").get_by_label("Model").first.select_option("distance")
    expect(page.locator("#errors")).to_contain_text("look inverted")


def test_history_runs_from_the_oldest_commit(page):
    plot = figure(page, "STOI by commit")
    (old_x, old_y), (new_x, new_y) = (
        centre(mark(plot, tip)) for tip in ("0000000.*0.700 ", "1919191.*0.755 ")
    )
    assert old_x < new_x
    assert old_y > new_y
    expect(plot).to_contain_text("Largest loss: 1111111")
    expect(page.locator("#history").get_by_role("row", name="1111111")).to_contain_text("0.715")


def test_a_saved_plot_is_light_and_says_what_it_shows(visit, address):
    page = visit(f"{address}#speaker.model=weak", color_scheme="dark")
    files = set()
    for condition in ("clean", "reverb"):
        page.locator("#errors").get_by_label("Condition").select_option(condition)
        with page.expect_download() as download:
            figure(page, "Scores of weak").get_by_role("button").click()
        files.add(download.value.suggested_filename)
        text = download.value.path().read_text(encoding="utf-8")
        plot = ElementTree.fromstring(text)
        assert "var(" not in text
        assert plot.find("{*}rect").get("fill") == "rgb(255, 255, 255)"
        shown = " ".join(each.text for each in plot.findall(".//{*}text"))
        assert shown.startswith(f"Scores of weak Suite made-up, {condition}.")
        assert "Same speaker (24)" in shown
    assert files == {"made-up-scores-of-weak-clean.svg", "made-up-scores-of-weak-reverb.svg"}


def test_on_the_web_a_badge_links_to_its_board_in_full(browser, address):
    page = browser.new_page()
    page.route("**/*", lambda route: route.fulfill(path=url2pathname(urlparse(address).path)))
    page.goto("http://board.test/speech/index.html")
    site = "http://board.test/speech"
    expect(page.locator("#reproduce details", has_text="Smooths").locator("pre").last).to_have_text(
        f"[![maskbench made-up: STOI 0.800]({site}/badges/smooth.svg)]({site}/index.html#mask)"
    )
    page.close()


def test_from_a_reversal_to_its_groups_plotted_at_their_values(publish, visit):
    results = simulated("mask", 6, seed=0, ahead=(1, -1))
    page = visit(publish(results))
    page.get_by_text("1 more pair").click()
    page.locator("#reversals li", has_text="but s1 by").get_by_role("link").click()
    assert names(page) in (["s0", "s1"], ["s1", "s0"])
    plot = figure(page, "STOI by group")
    expect(plot.locator(".reversal").first).to_contain_text("where group is 0")
    means = results.records[0].values["stoi"].reshape(10, -1).mean(axis=1)
    xs = [centre(mark(plot, f"s0, {group} "))[0] for group in range(3)]
    assert (xs[2] - xs[1]) / (xs[0] - xs[1]) == pytest.approx(
        (means[2] - means[1]) / (means[0] - means[1]), abs=0.01
    )
    plot.get_by_text("Values").click()
    expect(plot.get_by_role("row", name="s0").get_by_role("cell").first).to_contain_text(f"{means[0]:.3f}")
