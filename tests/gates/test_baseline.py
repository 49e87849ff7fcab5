import numpy as np
import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.results.model import GateSettings
from tests.synthetic import results_with

USUAL = {"hit_minus_fa": 0.5, "stoi": 0.7, "estoi": 0.5, "predicted_words": 0.5}


def judged(changes, *, seed=1, noise=0.005, binary=True, **settings):
    baseline, new = (
        results_with({"mine": means}, seed=own, noise=noise, binary=binary)
        for means, own in ((USUAL, 2 * seed), (USUAL | changes, 2 * seed + 1))
    )
    return Gates(GateSettings(**settings)).judge(Board(new), baseline)


def regressions(gate_report):
    return [
        (c.condition, c.difference.metric.name) for c in gate_report.comparison.changes if c.is_regression
    ]


def test_a_loss_in_one_condition_is_caught_though_the_mean_rises():
    gate_report = judged({"stoi": [0.72, 0.72, 0.72, 0.69, 0.72, 0.72]})
    assert not gate_report.passed
    assert regressions(gate_report) == [("ssn_-5dB", "stoi")]


def test_a_loss_must_be_beyond_both_the_tolerance_and_the_noise():
    assert judged({"stoi": 0.697}, noise=0.0001).passed
    assert not judged({"stoi": 0.697}, noise=0.0001, tolerances=["stoi=0.002"]).passed
    assert judged({"stoi": 0.69}, noise=0.2).passed


def test_noise_alone_rarely_fails_even_without_tolerance():
    none = ["stoi=0", "hit_minus_fa=0"]
    assert (
        np.mean([not judged({}, seed=seed, noise=0.05, tolerances=none).passed for seed in range(200)])
        <= 0.07
    )


def test_other_metrics_are_gated_when_given_a_tolerance():
    assert judged({"estoi": 0.4}).passed
    assert not judged({"estoi": 0.4}, tolerances=["estoi=0.01"]).passed


def test_raising_h_fa_while_lowering_stoi_is_called_out():
    (outcome,) = judged({"hit_minus_fa": 0.55, "stoi": [0.68, 0.7, 0.7, 0.7, 0.7, 0.7]}).outcomes
    assert "H-FA rose while STOI fell in all, babble_-5dB." in outcome.message


@pytest.mark.parametrize(("binary", "caught"), [(True, [("babble_-5dB", "predicted_words")]), (False, [])])
def test_predicted_words_is_gated_only_where_listeners_were_tested(binary, caught):
    assert regressions(judged({"predicted_words": 0.3}, binary=binary)) == caught


def test_predicted_words_enters_flags_only_there_too():
    systems = {"a": {"stoi": 0.7, "predicted_words": 0.4}, "b": {"stoi": 0.6, "predicted_words": 0.5}}
    (finding,) = Board(results_with(systems)).findings
    assert finding.conditions == ["babble_-5dB"]
    assert (finding.listeners.prefers, finding.listeners.extrapolated) == ("b", False)
    assert Board(results_with(systems, binary=False)).findings == []


def test_a_metric_that_is_gone_or_has_a_new_version_does_not_pass():
    baseline, gates = results_with({"mine": USUAL}), Gates(GateSettings())
    (outcome,) = gates.judge(Board(results_with({"mine": {"hit_minus_fa": 0.5}})), baseline).outcomes
    assert (outcome.passed, "no longer has stoi" in outcome.message) == (False, True)
    (outcome,) = gates.judge(Board(baseline.changed(metric_versions={"stoi": 99})), baseline).outcomes
    assert (outcome.passed, "version 99" in outcome.message) == (False, True)


def test_a_loss_within_noise_passes_but_is_named():
    (outcome,) = judged({"stoi": 0.69}, noise=0.2).outcomes
    assert outcome.passed
    assert "beyond tolerance but within noise" in outcome.message
