"""Which examples the page holds, and for which flags."""

import numpy as np

from pytest_maskbench.board.board import Board
from pytest_maskbench.report import examples
from pytest_maskbench.report.examples import Examples
from tests.report.boards import FLOOR, Mask, crowd, evidence_of, results_of

RIVALS = [FLOOR, Mask("smooth", 0.8, 0.3), Mask("sharp", 0.7, 0.5)]


def heard_in(data):
    return {
        (item["system"], item["condition"])
        for item in data["items"]
        if all(each["audio"] is not None for each in item["utterances"])
    }


def test_every_flag_has_both_systems_in_a_condition_that_flags_it():
    results = results_of(crowd(6))
    board = Board(results)
    found = Examples(board, evidence_of(results))
    heard = heard_in(found.data())
    quotes = [finding.quoting(name) for finding in board.findings for name in finding.conditions]
    assert {quote.condition for quote in quotes} == {"all", "babble_-5dB", "babble_0dB", "babble_5dB"}
    for quote in quotes:
        condition = found.condition_for(quote)
        flagged = [flag.preferences for flag in board.table("mask", condition).disagreements]
        assert quote.lead.preferences in flagged or not quote.repeated_in
        assert quote.condition in (condition, "all")
        assert {(name, condition) for name in ("unprocessed", *quote.lead.preferences.values())} <= heard


def test_a_flag_on_the_mean_is_shown_where_both_metrics_lean_its_way():
    # The gaps in STOI are 0, 0.1 and 0.2, and those in H-FA 0.05, 0.15 and 0.25.
    results = results_of([FLOOR, Mask("smooth", 0.8, 0.3, slope=0.03), Mask("sharp", 0.7, 0.45)])
    board = Board(results)
    (finding,) = board.findings
    assert finding.condition == "all"
    assert finding.seen_in == ["babble_5dB", "babble_0dB", "babble_-5dB"]
    evidence = evidence_of(results)
    del evidence["sharp", "babble_5dB"]
    assert Examples(board, evidence).condition_for(finding) == "babble_0dB"


def test_audio_stops_at_its_budget_and_the_first_finding_is_heard(monkeypatch):
    monkeypatch.setattr(examples, "AUDIO_BYTES", 50_000)
    results = results_of(crowd(8))
    board = Board(results)
    found = Examples(board, evidence_of(results))
    data, first = found.data(), board.findings[0]
    assert 25_000 < sum(map(len, data["clips"])) <= 50_000
    assert {(name, found.condition_for(first)) for name in first.lead.preferences.values()} <= heard_in(data)
    opening = {
        (item["system"], item["condition"]) for item in data["items"] if item["condition"] == "babble_-5dB"
    }
    assert len(opening) == 9
    assert opening - heard_in(data)


def test_a_clip_that_conditions_share_is_held_once():
    results = results_of(RIVALS)
    evidence = evidence_of(results)
    apart = Examples(Board(results), evidence).data()["clips"]
    clean = np.copy(evidence["unprocessed", "babble_0dB"][0].clean)
    evidence["unprocessed", "babble_5dB"][0] = evidence["unprocessed", "babble_5dB"][0].model_copy(
        update={"clean": clean}
    )
    assert len(Examples(Board(results), evidence).data()["clips"]) == len(apart) - 1


def test_evidence_may_be_missing_for_any_system():
    results = results_of(RIVALS)
    board = Board(results)

    def without(name):
        return Examples(board, {item: each for item, each in evidence_of(results).items() if item[0] != name})

    assert without("sharp").systems == ["smooth", "unprocessed"]
    assert without("sharp").condition_for(board.findings[0]) is None
    assert without("unprocessed").data() is None


def test_a_condition_without_examples_borrows_from_one_that_is_flagged_alike():
    results = results_of(RIVALS)
    board = Board(results)
    evidence = {item: each for item, each in evidence_of(results).items() if item[1] == "babble_-5dB"}
    assert Examples(board, evidence).condition_for(board.findings[0].quoting("babble_5dB")) == "babble_-5dB"
