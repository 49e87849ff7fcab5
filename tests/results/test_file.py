import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pytest_maskbench as mb
from pytest_maskbench.board.board import Board
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.report.escaping import markdown_text
from pytest_maskbench.report.tables import results_csv
from pytest_maskbench.results.file import read_results, results_json
from pytest_maskbench.results.model import FORMAT
from pytest_maskbench.results.provenance import anonymous
from tests.synthetic import SPEAKERS, results_with

SAMPLE = results_json(results_with({"mine": {"stoi": 0.7}}))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("results") / "results.json"


@given(st.text(min_size=1), arrays(np.float32, len(SPEAKERS)))
def test_any_name_and_any_values_come_back_exactly(file, name, values):
    results = results_with({name: {"stoi": 0.7}})
    results.records[0].values["stoi"] = values
    file.write_bytes(results_json(results).encode())
    back = read_results(file)
    assert back.systems[0].name == name
    assert back.records[0].values["stoi"].tobytes() == values.tobytes()
    assert results_json(back) == results_json(results)


@given(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 30),
    st.sampled_from(["", "0", "-1", '"', "null", "[]", "1e999"]),
)
def test_any_damage_gives_results_or_our_error(file, start, length, patch):
    file.write_text(SAMPLE[:start] + patch + SAMPLE[start + length :])
    try:
        assert results_csv(Board(read_results(file))).startswith("system,")
    except ResultsError as error:
        assert str(file) in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE[:-99], "is damaged"),
        ("", "is damaged"),
        ("[" * 100_000, "is damaged"),
        ('{"a": 1}', "not a maskbench results file"),
        (json.dumps(json.loads(SAMPLE) | {"format": FORMAT + 1}), "from a later pytest-maskbench"),
        (json.dumps(json.loads(SAMPLE) | {"records": []}), "one record for each"),
        (SAMPLE.replace('"<f4"', '"|O"'), "has the type"),
        (SAMPLE.replace('"data": "e', '"data": "f'), "cannot be decoded"),
    ],
    ids=range(8),
)
def test_a_damaged_or_later_file_says_so(file, text, message):
    file.write_text(text)
    with pytest.raises(ResultsError, match=message):
        read_results(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_rewrote_still_opens(file, encoding):
    file.write_text(SAMPLE, encoding=encoding, newline="\r\n")
    assert results_json(read_results(file)) == SAMPLE


def test_names_stay_text_in_a_spreadsheet_and_come_back_from_load_results(file):
    names = ["=cmd()", "-1", "007", "NA", "'q", 'a,"b"']
    results = results_with({name: {"stoi": -0.25} for name in names}, noise=0)
    assert "\n'=cmd(),mask,all,stoi,-0.250000," in results_csv(Board(results))
    file.write_text(results_json(results))
    table = mb.load_results(file)
    assert sorted(set(table.system)) == sorted(names)
    assert set(table[table.metric == "stoi"].value) == {-0.25}
    assert table[table.metric == "gamma"].value.isna().all()


def test_names_stay_text_in_markdown():
    from markdown_it import MarkdownIt

    name = "a|b *c* _d_ e_f [x](y) <b> `z` &amp; ~~s~~"
    (token,) = MarkdownIt("gfm-like", {"linkify": False}).parseInline(markdown_text(name))
    assert [(child.type, child.content) for child in token.children] == [("text", name)]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("No such file: '/home/ann/My Data/w.pt'", "No such file: 'w.pt'"),
        (r"cannot open C:\Users\Ann Lee\w.pt now", "cannot open w.pt now"),
        (r"'C:\\Users\\ann\\w.pt' or \\server\share\w.pt", "'w.pt' or w.pt"),
        ("a ratio of 1/2, and/or test/ stay", "a ratio of 1/2, and/or test/ stay"),
    ],
)
def test_folders_are_removed_from_text(text, kept):
    assert anonymous(text) == kept
