"""The manual's examples run, and what it lists is what exists."""

import re
import shlex
from pathlib import Path

import pytest

import pytest_maskbench as mb
from pytest_maskbench.cli import parser
from pytest_maskbench.gates.threshold import parse_threshold
from pytest_maskbench.suites.schema import SuiteFile, parse_suite
from scripts.entry_tables import with_current_tables
from scripts.metric_table import with_current_table
from tests.project import FLOOR

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "leaderboard/README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(language):
    return [
        pytest.param(code, id=f"{page}-{number}")
        for page, text in PAGES.items()
        for number, (kind, code) in enumerate(
            re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        )
        if kind == language
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(project, code):
    for optional in {"torch", "pesq"} & set(re.findall(r"^import (\w+)", code, re.MULTILINE)):
        pytest.importorskip(optional)
    # A file without a system needs one, to be measured by its metric or to make a run at all.
    has_system = re.search(r"@mb\.(mask_estimator|enhancer|speaker_model)", code)
    (project.path / "bench_example.py").write_text(code, encoding="utf-8")
    project.bench("" if has_system else FLOOR)
    result = project.run("-k", "ssn or clean")
    assert (result.ret, set(result.parseoutcomes()) - {"warnings"}) == (0, {"passed", "deselected"})


@pytest.mark.parametrize("text", blocks("yaml"))
def test_suite_examples_are_valid(text):
    assert parse_suite(text.encode(), "the docs").speech.path


@pytest.mark.parametrize("text", blocks("ini"))
def test_ini_examples_are_valid(pytester, text):
    pytester.makeini(text)
    gates = pytester.parseconfig("--strict-config").getini("maskbench_gate")
    assert [parse_threshold(gate).text for gate in gates] == gates


def test_commands_in_the_docs_parse():
    commands = re.findall(r"(?:^|`)maskbench ((?:\w+) [^`\n\[]*)", "\n".join(PAGES.values()), re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        assert parser().parse_args(shlex.split(command)).command == command.split()[0]


def test_the_reference_lists_every_flag_key_and_name(pytester):
    flags = set(re.findall(r"--maskbench[\w-]*", pytester.runpytest("--help").stdout.str()))
    assert set(re.findall(r"--maskbench[\w-]*", PAGES["docs/reference.md"])) == flags
    assert set(re.findall(r"--maskbench[\w-]*", "".join(PAGES.values()))) == flags
    assert [name for name in mb.__all__ if not re.search(rf"[`.]{name}\b", PAGES["docs/library.md"])] == []
    assert [key for key in SuiteFile.model_fields if f"`{key}`" not in PAGES["docs/suites.md"]] == []


def test_the_metric_table_is_current():
    assert with_current_table(PAGES["docs/metrics.md"]) == PAGES["docs/metrics.md"]


def test_the_entries_tables_are_those_of_the_published_board():
    assert with_current_tables(PAGES["docs/entries.md"]) == PAGES["docs/entries.md"]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
