import pytest
from playwright.sync_api import sync_playwright

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.page import render_page
from pytest_maskbench.results.model import Provenance
from tests.browser.programs import program
from tests.report.boards import FLOOR, WITHOUT_SNR, Mask, Speaker, design, evidence_of, results_of

ENTRIES = [
    FLOOR,
    Mask("smooth", 0.8, 0.3, gamma=2.5, description="Smooths the mask."),
    Mask("sharp", 0.7, 0.5, gamma=1.2),
    Mask("sharp_twin", 0.7002, 0.45),
    Mask("denoiser", 0.65, 0.6, kind="enhancer"),
    Mask("broken", 0, 0, failure="raised ZeroDivisionError"),
    Mask("ideal", 0.95, 0.8, oracle=True),
    Speaker("strong", 4),
    Speaker("weak", 1),
    Speaker("distance", -2),
    Speaker("chained", 2, chain=("denoiser", "strong")),
]


def everything():
    """A board with something of everything."""
    return results_of(ENTRIES, design(others=WITHOUT_SNR))


def past_runs():
    """Twenty commits, named 0000000 to 1919191 and given out of order. The twelfth loses most."""
    return [
        results_of(
            [Mask("smooth", 0.7 + number / 200 - 0.04 * (number >= 11), 0.3)],
            design(5, 1),
            Provenance(
                versions={},
                started="2025-03-01",
                commit=f"{number:02}" * 20,
                committed=f"2025-01-{number + 1:02}",
            ),
        )
        for number in reversed(range(20))
    ]


@pytest.fixture(scope="package")
def browser():
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def publish(browser, tmp_path_factory):
    """Writes a board's page, and gives its address."""

    def publish(results, evidence=None, runs=()):
        path = tmp_path_factory.mktemp("page") / "index.html"
        path.write_bytes(render_page(Board(results, runs), evidence or {}).encode())
        return path.as_uri()

    return publish


@pytest.fixture(scope="package")
def address(publish):
    return publish(everything(), evidence_of(everything()), past_runs())


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on any console error, or any request for another file."""
    problems, contexts = [], []

    def visit(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        own = (address.partition("#")[0], "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(address)
        if options.get("java_script_enabled", True):
            page.wait_for_selector("html.live")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(visit, address):
    return visit(address)
