import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from pytest_maskbench.cli import main
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.model import Record
from tests.browser.reading import exported, figure, names, saved
from tests.report.boards import FLOOR, Mask, Speaker, design, evidence_of, results_of, score_files
from tests.test_published_boards import BOARDS

AWKWARD = ['=1+1,"a"', "</script><img src=x>", "a|b *c* \\d & 50%", "__proto__", "話者" * 60]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_accessible_and_within_the_screen(visit, address, scheme, width):
    page = visit(address, color_scheme=scheme, viewport={"width": width, "height": 800})
    page.locator(".finding summary").first.click()
    page.locator("#reproduce summary").first.click()
    violations = Axe().run(page, options={"preload": False}).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert not overflows(page)


def test_names_stay_text_everywhere(publish, visit):
    entries = [Mask(name, 0.9 - n / 20, 0.2 + n / 20, description=name) for n, name in enumerate(AWKWARD)]
    suite = design().model_copy(update={"name": AWKWARD[1]})
    results = results_of([*entries, FLOOR], suite)
    page = visit(publish(results, evidence_of(results)), viewport={"width": 360, "height": 800})
    page.get_by_role("button", name="Show more").click()
    assert names(page)[:5] == AWKWARD
    expect(page.locator("img[src=x]")).to_have_count(0)
    assert not overflows(page)

    rows = list(csv.DictReader(io.StringIO(exported(page, "CSV"))))
    assert [row["system"] for row in rows[:5]] == [f"'{AWKWARD[0]}", *AWKWARD[1:]]
    rendered = MarkdownIt().enable("table").render(exported(page, "Markdown"))
    cells = ElementTree.fromstring(f"<div>{rendered}</div>").findall(".//tbody/tr/td[1]")
    assert [cell.text for cell in cells[:5]] == AWKWARD
    assert r"a\textbar{}b {*}c{*} \textbackslash{}d \& 50\% &" in exported(page, "LaTeX")
    plot = ElementTree.fromstring(saved(page, figure(page, "STOI against SNR").get_by_role("button")))
    assert set(AWKWARD) <= {title.text for title in plot.findall(".//{*}title")}


def test_a_noise_that_was_not_run_gets_no_panel(publish, visit):
    whole = results_of([FLOOR, Mask("a", 0.7, 0.3)], design(noises=("babble", "ssn")))
    records = [
        Record(system=r.system, condition=r.condition, status="deselected") if "ssn" in r.condition else r
        for r in whole.records
    ]
    plot = figure(visit(publish(whole.changed(records=records))), "STOI against SNR")
    expect(plot).to_contain_text("babble")
    expect(plot).not_to_contain_text("ssn")


def with_values(results, name, value_of, **fields):
    count = len(results.suite.speakers)
    records = [
        record.model_copy(update={"values": record.values | {name: np.full(count, value_of[record.system])}})
        for record in results.records
    ]
    return results.changed(records=records, **fields)


def test_a_users_metric_sorts_and_plots_by_its_declaration(publish, visit):
    own = Metric(
        name="lag", label="lag", direction="lower", meaning="Own.", unit="", highest=None, role="headline"
    )
    results = results_of([FLOOR, Mask("slow", 0.8, 0.3), Mask("quick", 0.7, 0.2)])
    results = with_values(
        results,
        "lag",
        {"unprocessed": 2e-9, "slow": 3e7, "quick": 1e-9},
        metrics=results.metrics | {"lag": own},
    )
    page = visit(publish(results))
    page.get_by_role("button", name="lag ↓").click()
    assert names(page) == ["quick", "unprocessed", "slow"]
    expect(figure(page, "lag against SNR")).to_be_visible()


@pytest.mark.parametrize(
    ("build", "plot"),
    [
        (lambda: results_of([]), None),
        (lambda: results_of([Mask("broken", 0, 0, failure="no")]), None),
        (lambda: results_of([FLOOR, Mask("broken", 0, 0, failure="no")]), "STOI against SNR"),
        (
            lambda: results_of([FLOOR, Mask("a", 0.7, 0.3)], metrics={"gamma": CATALOG["gamma"]}),
            "Errors by channel",
        ),
        (lambda: results_of([Speaker("perfect", 50)]), "DET curves"),
        (lambda: score_files([Speaker("weak", 1), Speaker("strong", 3)]), "DET curves"),
    ],
    ids=["empty", "all failed", "only unprocessed", "nothing ranked", "no errors", "score files"],
)
def test_sparse_boards_draw_what_they_have(publish, visit, build, plot):
    page = visit(publish(build()))
    for button in page.locator("[data-export]").all():
        assert "system" in saved(page, button).lower()
    assert not any(word in page.inner_html("main") for word in ("NaN", "undefined", "Infinity"))
    expect(figure(page, plot) if plot else page.locator("figure")).to_have_count(1 if plot else 0)


BROKEN_WORDS = """cells => cells.flatMap(cell => [...cell.childNodes]).filter(node => {
    const range = new Range();
    range.selectNodeContents(node);
    return range.getClientRects().length > 1;
}).map(node => node.textContent)"""


def test_on_a_phone_names_wrap_between_their_words(publish, visit):
    long = ["spectral_subtraction", "ams_gmm_integrated", "ideal_at(criterion_db=15)", "rnnoise+resemblyzer"]
    rivals = [Mask(name, 0.55 - n / 20, 0.2 + n / 20) for n, name in enumerate(long)]
    results = results_of([FLOOR, *rivals])
    page = visit(f"{publish(results)}#open=0-1-2-3-4-5-6-7-8-9", viewport={"width": 390, "height": 800})
    cells = page.locator("#mask [data-row]:visible .name, .why thead th")
    expect(cells).to_have_count(5 + 10 * 4)
    assert cells.evaluate_all(BROKEN_WORDS) == []


def test_the_published_table_fits_a_laptops_screen(tmp_path, visit):
    """It has every default column, and those of `pesq` and `words`."""
    assert main(["board", str(BOARDS / "entries"), "-o", str(tmp_path)]) == 0
    page = visit((tmp_path / "index.html").as_uri(), viewport={"width": 1280, "height": 800})
    table = page.locator("#mask .condition[open] .scroll")
    expect(table.locator("th[data-metric]:visible")).to_have_count(9)
    assert table.evaluate("table => table.scrollWidth - table.clientWidth") == 0
