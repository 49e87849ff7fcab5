import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.page import render_page
from pytest_maskbench.results.model import Provenance
from tests.report.boards import FLOOR, Mask, Speaker, evidence_of, results_of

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
]


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        reason = "no chromium on PATH: install one, as with `apt-get install chromium`"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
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
    """A board with something of everything. The commits are given out of order."""
    runs = [
        results_of(
            [Mask("smooth", stoi, 0.3)],
            provenance=Provenance(versions={}, started="2025-03-01", commit=commit, committed=day),
        )
        for commit, day, stoi in [("b" * 40, "2025-02-01", 0.8), ("a" * 40, "2025-01-01", 0.75)]
    ]
    return publish(results_of(ENTRIES), evidence_of(ENTRIES), runs)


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
