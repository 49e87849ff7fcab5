import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.badge import badges
from pytest_maskbench.report.headlines import headline_of
from pytest_maskbench.report.page import render_page
from pytest_maskbench.report.sentences import finding_sentence
from pytest_maskbench.results.model import Record
from tests.report.boards import (
    CROSSING,
    FLOOR,
    Mask,
    Speaker,
    design,
    evidence_of,
    results_of,
    score_files,
)

RIVALS = [FLOOR, Mask("smooth", 0.8, 0.3), Mask("sharp", 0.7, 0.5)]


class Text(HTMLParser):
    """What a reader without JavaScript can see."""

    def __init__(self, page):
        super().__init__()
        self.parts = []
        self.feed(page)

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.parts.append(data)


def text_of(results, **options):
    return " ".join(" ".join(Text(render_page(Board(results), {}, **options)).parts).split())


def headline(results):
    board = Board(results)
    return headline_of(board, board.opening_tables(board.tasks[0])[0])


@pytest.mark.parametrize(
    ("entries", "leaders", "verdict"),
    [
        (RIVALS, "smooth", "Clear lead"),
        ([FLOOR, Mask("a", 0.8, 0.3), Mask("b", 0.8002, 0.3)], "b and a", "Too close to call"),
        ([FLOOR, Mask("worse", 0.5, 0.3)], "unprocessed", "No clear gain"),
        ([FLOOR, Mask("idle", 0.6002, 0.3)], "idle and unprocessed", "No clear gain"),
        ([*RIVALS, Mask("ideal", 0.95, 1, oracle=True)], "smooth", "Clear lead"),
        ([FLOOR, Mask("ideal", 0.95, 1, oracle=True)], "ideal", "Only entry"),
        ([Speaker("weak", 0.5), Speaker("strong", 4)], "strong", "Clear lead"),
    ],
)
def test_the_headline_says_who_leads_and_whether_it_is_real(entries, leaders, verdict):
    found = headline(results_of(entries))
    assert (found.leaders, found.verdict) == (leaders, verdict)


def test_the_margin_is_positive_whichever_way_is_better():
    assert "ahead of sharp by 0.100 (95% interval 0.09" in headline(results_of(RIVALS)).explanation
    lower = headline(results_of([Speaker("weak", 0.5), Speaker("strong", 4)])).explanation
    size, low, high = map(
        float, re.search(r"by (\S+)(?: points)? \(95% interval (\S+) to (\S+)\)", lower).groups()
    )
    assert 0 < low < size < high


def test_a_metric_of_one_condition_leads_nothing_in_the_mean():
    leaders = {lead.metric.name: lead.system for lead in headline(results_of(RIVALS)).others}
    assert leaders["hit_minus_fa"] == "sharp"
    assert "predicted_words" not in leaders


def test_a_close_call_names_the_rival_that_makes_it_close():
    """The runner-up trails by a hair on every utterance; the third by more, but only on average."""
    results = results_of([FLOOR, Mask("first", 0.8, 0.3), Mask("steady", 0, 0.3), Mask("erratic", 0, 0.3)])
    behind = {"steady": 0.005, "erratic": 0.02 + 0.1 * (-1) ** np.array(results.suite.speakers)}

    def moved(record):
        stoi = results.record("first", record.condition).values["stoi"] - behind[record.system]
        return record.model_copy(update={"values": record.values | {"stoi": stoi}})

    text = text_of(results.changed(records=[moved(r) if r.system in behind else r for r in results.records]))
    assert (
        "first and erratic Too close to call STOI 0.800 for first first is ahead of erratic by 0.020" in text
    )


def test_a_finding_keeps_opposite_directions_apart():
    (finding,) = Board(results_of(CROSSING)).findings
    low, high = (finding_sentence(finding.quoting(name)) for name in ("babble_-5dB", "babble_5dB"))
    assert re.match(r"In babble_-5dB, H-FA prefers rising by 0.100 .* STOI prefers flat by 0.100 ", low)
    assert re.match(r"In babble_5dB, H-FA prefers flat by 0.100 .* STOI prefers rising by 0.100 ", high)
    assert "STOI prefers flat instead in babble_-5dB." in high
    assert "The same holds" not in low + high


def test_only_ranked_metrics_have_arrows_and_bold_and_the_key_explains_the_rest():
    page = render_page(Board(results_of(RIVALS, design(noises=("ssn", "modulated")))), {})
    table = re.search(r'<table class="board">.*?</table>', page, re.DOTALL)[0]
    headings = re.findall(r'<th scope="col" data-metric[^>]*?( class="extra")?>([^<]*)', table)
    defaults = [label.replace("\u00a0", " ") for extra, label in headings if not extra]
    assert defaults == ["STOI ↑", "H-FA ↑", "EER ↓", "ESTOI ↑", "SI-SDR ↑", "Gamma"]
    sharp = re.findall(r"<td(?: class=extra)?>(.*?)<small>", table.partition(">sharp<")[2])
    cells = dict(zip((label for _, label in headings), sharp, strict=False))
    assert (cells["H-FA\u00a0↑"], cells["Derived H-FA"]) == ("<b>0.500</b>", "0.500")
    text = " ".join(" ".join(Text(page).parts).split())
    for explained in ("ssn : speech-shaped noise", "modulated : speech-shaped", "\N{EN DASH} : no value"):
        assert explained in text
    assert "†" not in page
    assert "no error maps or audio" in text


def test_without_intervals_nothing_is_claimed():
    text = text_of(score_files([Speaker("weak", 0.5), Speaker("strong", 4)]))
    assert "Without intervals, that may be noise" in text
    assert "Nothing was tested" in text
    assert "No disagreement" not in text


def test_no_disagreement_is_a_result():
    assert "No disagreement beyond noise" in text_of(results_of(RIVALS[:2]))


def test_a_disagreement_is_a_sentence_with_what_differs():
    text = text_of(results_of(RIVALS))
    assert re.search(
        r"H-FA prefers sharp by 0\.200 \(95% .*?\), but STOI prefers smooth by 0\.100 \(95%", text
    )
    assert "Hits 0.650 0.450 +0.200" in text
    assert "Predicted words favour smooth in babble_-5dB, 65% against 55%" in text


def test_a_run_of_one_condition_opens_on_that_condition():
    whole = results_of(RIVALS)
    records = [
        r
        if r.condition == "babble_5dB"
        else Record(system=r.system, condition=r.condition, status="deselected")
        for r in whole.records
    ]
    assert "Clear lead STOI 0.850 in babble_5dB" in text_of(whole.changed(records=records))


def test_a_board_of_failures_gives_their_reasons():
    text = text_of(results_of([Mask("broken", 0, 0, failure="raised ZeroDivisionError")]))
    assert "No result" in text
    assert "Failed babble_-5dB and 2 more: raised ZeroDivisionError" in text


def test_a_board_without_systems_is_still_a_page():
    assert "0 systems" in text_of(results_of([]))


def test_notes_and_self_reporting_are_stated():
    results = results_of(RIVALS, design().model_copy(update={"illustrative": True}))
    assert "illustrative, not for publishing" in text_of(results)
    assert "self-reported" not in text_of(results)
    assert "self-reported" in text_of(results, self_reported=True)


def test_the_same_results_give_the_same_page():
    first, second = (
        render_page(Board(results_of(RIVALS)), evidence_of(results_of(RIVALS))) for _ in range(2)
    )
    assert first == second


def test_a_badge_for_each_real_system():
    entries = [*RIVALS, Mask("ideal", 0.95, 1, oracle=True), Mask("broken", 0, 0, failure="no")]
    suite = design().model_copy(update={"name": "<a&b>", "illustrative": True})
    found = badges(Board(results_of(entries, suite)))
    assert {name: ElementTree.fromstring(svg).get("aria-label") for name, svg in found.items()} == {
        "smooth.svg": "maskbench <a&b> (illustrative): STOI 0.800",
        "sharp.svg": "maskbench <a&b> (illustrative): STOI 0.700",
        "broken.svg": "maskbench <a&b> (illustrative): unranked",
    }


def test_badge_files_are_safe_and_distinct_on_any_file_system():
    names = ["net", "Net", "a/b", "a\\b", "../a/b", "con", "話者", "聲音", "x" * 300, "x" * 301]
    files = badges(Board(results_of([Speaker(name, 2) for name in names])))
    assert len(files) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_-]{0,80}\.svg", name) for name in files)
    assert "con.svg" not in files
