"""What a flag says of listening studies. The counts are those of docs/which-metric.md."""

import json
import re
from pathlib import Path

import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.cli import main
from pytest_maskbench.gates.judging import GateReport
from pytest_maskbench.metrics.listeners.studies import outcomes
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.report.gate_report import gates_markdown
from pytest_maskbench.report.study_sentences import study_sentence, unchecked_gain_sentence
from pytest_maskbench.results.file import read_results, results_json
from pytest_maskbench.suites.design import ALL
from tests.synthetic import results_with

BINARY, OTHER, ENHANCER, MIXTURE = "binary mask", "other mask", "enhancer", "unprocessed"
NONE = "No listening study applies"


def board_of(systems, *, oracle=False, declared=None, condition=None):
    """`systems` maps a name to its kind of processing and its means."""
    run = results_with({name: means for name, (_, means) in systems.items()})
    kinds = {name: "unprocessed" if name == MIXTURE else "folder" for name in systems}
    conditions = [c.model_copy(update=condition or {}) for c in run.suite.conditions["mask"]]
    return Board(
        run.changed(
            suite=run.suite.model_copy(update={"conditions": {"mask": conditions}}),
            systems=[s.model_copy(update={"kind": kinds[s.name], "oracle": oracle}) for s in run.systems],
            records=[r.model_copy(update={"processing": systems[r.system][0]}) for r in run.records],
            metrics={name: m.model_copy(update=(declared or {}).get(name)) for name, m in CATALOG.items()},
        )
    )


def said(first, second, **how):
    """Each is a kind of processing, and the metric that prefers it."""
    systems = {
        MIXTURE if kind == MIXTURE else name: (None if kind == MIXTURE else kind, {wins: 0.8, loses: 0.5})
        for name, (kind, wins), (_, loses) in (("one", first, second), ("other", second, first))
    }
    board = board_of(systems, **how)
    (finding,) = board.findings
    return study_sentence(finding.lead, finding.precedent(finding.condition, finding.lead))


@pytest.mark.parametrize("oracle", [False, True])
def test_binary_masks_quote_kressner_and_rozell(oracle):
    sentence = said((BINARY, "hit_minus_fa"), (BINARY, "stoi"), oracle=oracle)
    assert "sided with STOI over H-FA in 45 of 54" in sentence
    assert "Kressner and Rozell" in sentence
    assert "babble at -5 dB" in sentence


def test_enhancers_quote_a_study_whose_recogniser_is_not_ours():
    sentence = said((ENHANCER, "stoi"), (ENHANCER, "words_recognised"))
    assert "Words recognised (an unnamed recogniser, not this run's) over STOI in 60 of 66" in sentence
    assert "TMHINT-QI" in sentence


def test_the_recogniser_is_named_only_where_it_is_another():
    masks = (BINARY, "stoi"), (BINARY, "words_recognised")
    model = outcomes()[0].models["words_recognised"]
    same, other = (said(*masks, declared={"words_recognised": {"model": m}}) for m in (model, "another"))
    assert "not this run's" not in same
    assert f"({model}, not this run's)" in other


def test_a_narrow_majority_is_a_split():
    sentence = said((BINARY, "hit_minus_fa"), (BINARY, "words_recognised"))
    assert re.search(r"were split over \d+ such pairs", sentence)
    assert "sided" not in sentence


def test_the_manual_quotes_a_real_sentence():
    page = (Path(__file__).parents[2] / "docs/which-metric.md").read_text(encoding="utf-8")
    assert " ".join(re.findall(r"^> (.*)", page, re.MULTILINE)) == said(
        (BINARY, "hit_minus_fa"), (BINARY, "stoi")
    )


def test_pairs_with_the_mixture_are_another_count():
    assert "STOI in 46 of 47" in said((ENHANCER, "stoi"), (MIXTURE, "words_recognised"))
    assert "PESQ over STOI in 24 of 27" in said((ENHANCER, "stoi"), (ENHANCER, "pesq"))
    assert "STOI over PESQ in 26 of 27" in said((ENHANCER, "pesq"), (MIXTURE, "stoi"))


def test_a_study_in_which_only_stoi_claimed_gains_says_nothing_of_the_reverse():
    assert said((ENHANCER, "words_recognised"), (MIXTURE, "stoi")).startswith(NONE)


@pytest.mark.parametrize(
    ("kinds", "metric", "how", "why"),
    [
        ((OTHER, OTHER), "hit_minus_fa", {}, "soft masks"),
        ((BINARY, OTHER), "hit_minus_fa", {}, "different kinds"),
        ((BINARY, ENHANCER), "pesq", {}, "different kinds"),
        ((BINARY, None), "hit_minus_fa", {}, "do not record"),
        ((BINARY, BINARY), "predicted_words", {}, "fitted"),
        ((BINARY, BINARY), "hit_minus_fa", {"condition": {"noise": None}}, "other than noise"),
        ((ENHANCER, ENHANCER), "pesq", {"oracle": True}, "oracle"),
        ((ENHANCER, ENHANCER), "dnsmos_ovrl", {}, "these two metrics"),
        ((ENHANCER, ENHANCER), "pesq", {"declared": {"pesq": {"built_in": False}}}, "these two metrics"),
        ((MIXTURE, BINARY), "hit_minus_fa", {}, "these two metrics"),  # the study has two such pairs
    ],
)
def test_no_study_applies(kinds, metric, how, why):
    sentence = said((kinds[0], "stoi"), (kinds[1], metric), **how)
    assert sentence.startswith(NONE)
    assert why in sentence


def test_a_gain_that_rests_on_stoi_alone_is_pointed_out():
    board = board_of(
        {
            MIXTURE: (None, {"stoi": 0.6, "words_recognised": 0.5}),
            "unchecked": (ENHANCER, {"stoi": 0.7}),
            "checked": (ENHANCER, {"stoi": 0.7, "words_recognised": 0.6}),
            "harmful": (ENHANCER, {"stoi": 0.5}),
            "idle": (ENHANCER, {"stoi": 0.6}),
            "mask": (BINARY, {"stoi": 0.7}),
        }
    )
    sentence = unchecked_gain_sentence(board.scoring, board.table("mask", ALL))
    assert [name for name in board.scoring.systems if f" {name}" in sentence] == [MIXTURE, "unchecked"]
    assert "--maskbench-metric=words" in sentence


@pytest.mark.parametrize(
    ("kind", "binary", "expected"),
    [
        ("mask_estimator", True, BINARY),
        ("mask_estimator", False, OTHER),
        ("enhancer", False, ENHANCER),
        ("folder", True, BINARY),
        ("folder", False, None),
    ],
)
def test_results_of_format_1_give_a_true_kind_or_none(tmp_path, kind, binary, expected):
    stored = json.loads((Path(__file__).parents[1] / "results/formats/1.json").read_bytes())
    stored["systems"][0]["kind"], stored["records"][0]["binary"] = kind, binary
    (tmp_path / "old.json").write_text(json.dumps(stored))
    assert read_results(tmp_path / "old.json").record("floor", "babble_-5dB").processing == expected


def test_a_run_records_what_each_system_gave(project):
    project.bench("""
        @mb.mask_estimator
        def binary(mixture):
            return 1.0 * (mixture.energy > np.median(mixture.energy))

        @mb.mask_estimator
        def soft(mixture):
            return mixture.energy / (mixture.energy + np.median(mixture.energy))

        @mb.mask_estimator(grid=mb.STFT())
        def on_an_stft(mixture):
            return mixture.energy > np.median(mixture.energy)

        @mb.enhancer
        def quieter(mixture):
            return mixture.samples / 2
    """)
    project.run("-k", "ssn")
    assert {r.system: r.processing for r in project.results().with_status("ok")} == {
        "binary": BINARY,
        "soft": OTHER,
        "on_an_stft": OTHER,
        "quieter": ENHANCER,
        MIXTURE: None,
    }


def test_the_terminal_the_markdown_and_the_page_say_it(tmp_path, capsys):
    board = board_of(
        {
            MIXTURE: (None, {"stoi": 0.4}),
            "one": (BINARY, {"stoi": 0.8, "hit_minus_fa": 0.5}),
            "other": (BINARY, {"stoi": 0.5, "hit_minus_fa": 0.8}),
            "denoiser": (ENHANCER, {"stoi": 0.6}),
        }
    )
    (tmp_path / "run.json").write_text(results_json(board.results))
    assert main(["report", str(tmp_path / "run.json"), "-o", str(tmp_path / "out")]) == 0
    terminal = " ".join(capsys.readouterr().out.split())
    markdown, page = gates_markdown(board, GateReport([])), (tmp_path / "out/index.html").read_text("utf-8")
    assert ["in 45 of 54 such pairs" in text for text in (terminal, markdown, page)] == [True] * 3
    assert "For denoiser, the gain" in page
