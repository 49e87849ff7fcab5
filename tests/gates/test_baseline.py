"""The baseline gate on measures of each utterance, and on those of a whole system."""

import numpy as np
import pytest

from pytest_maskbench.board.board import Board
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.results.model import GateSettings
from tests.synthetic import SPEAKERS, results_with

USUAL = {"hit_minus_fa": 0.5, "stoi": 0.7, "estoi": 0.5, "hit_minus_fa_derived": 0.5}


def runs(changes=(), *, seed=1, noise=0.005):
    """A baseline, and a run with another seed."""
    return [
        results_with({"mine": means}, seed=own, noise=noise)
        for means, own in ((USUAL, 2 * seed), (USUAL | dict(changes), 2 * seed + 1))
    ]


def judged(baseline, new, **settings):
    return Gates(GateSettings(**settings)).judge(Board(new), baseline)


def regressions(gate_report):
    return [(c.condition, c.metric.name) for c in gate_report.comparison.changes if c.is_regression]


def message(gate_report):
    (outcome,) = gate_report.outcomes
    return outcome.message


def test_a_loss_in_one_condition_is_caught_though_the_mean_rises():
    assert regressions(judged(*runs({"stoi": [0.72, 0.72, 0.72, 0.69, 0.72, 0.72]}))) == [
        ("ssn_-5dB", "stoi")
    ]


def test_a_loss_must_be_beyond_both_the_tolerance_and_the_noise():
    assert judged(*runs({"stoi": 0.697}, noise=0.0001)).passed
    assert not judged(*runs({"stoi": 0.697}, noise=0.0001), tolerances=["stoi=0.002"]).passed
    noisy = judged(*runs({"stoi": 0.695}, noise=0.1))
    assert (noisy.passed, "beyond tolerance but within noise" in message(noisy)) == (True, True)


def test_another_seed_rarely_fails_even_without_tolerance():
    none = ["stoi=0", "hit_minus_fa=0"]
    failed = [not judged(*runs(seed=seed, noise=0.05), tolerances=none).passed for seed in range(100)]
    # A true rate of 5% gives more than 10 of 100 once in 87 times.
    assert sum(failed) <= 10


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(
    "hit", [[7, 100], np.flatnonzero(SPEAKERS == 3), np.flatnonzero(SPEAKERS < 15)], ids=len
)
@pytest.mark.parametrize("others", [0.7, 0.75])
def test_silence_on_some_utterances_fails_and_names_them_though_the_rest_gain(hit, noise, others):
    baseline, new = runs({"stoi": others}, noise=noise)
    new.records[2].values["stoi"][hit] = 0
    gate_report = judged(baseline, new)
    assert ("babble_5dB", "stoi") in regressions(gate_report)
    assert set() < set(gate_report.outcomes[0].utterances[:2]) <= set(hit)
    assert judged(new, results_with({"mine": USUAL | {"stoi": others}}, seed=3, noise=noise)).passed


def test_no_tolerance_still_catches_a_broken_utterance_and_a_wide_one_lets_it_through():
    baseline, new = runs({"stoi": 0.75})
    new.records[0].values["stoi"][5] = 0
    assert "1 of the utterances broke. Worst: utterance 6 (" in message(
        judged(baseline, new, tolerances=["stoi=0"])
    )
    assert judged(baseline, new, tolerances=["stoi=0.1"]).passed


def test_a_mild_loss_for_one_speaker_fails_where_nothing_is_random():
    baseline, new = runs(noise=0)
    new.records[0].values["stoi"][SPEAKERS == 0] -= 0.09
    assert regressions(judged(baseline, new, tolerances=["stoi=0.002"])) == [("babble_-5dB", "stoi")]


def test_a_loss_of_many_tolerances_is_not_excused_by_wild_gains():
    baseline, new = runs(noise=0)
    new.records[0].values["stoi"] += np.where(SPEAKERS % 2, 0.5, -0.62).astype(np.float32)
    assert ("babble_-5dB", "stoi") in regressions(judged(baseline, new))


def test_rounding_is_no_loss_for_a_metric_without_tolerance():
    own = Metric(name="own", label="own", direction="higher", meaning="", role="headline", resolution=0)

    def run(value):
        results = results_with({"mine": {"own": value}}, noise=0)
        return results.changed(metrics=results.metrics | {"own": own})

    assert judged(run(3.0), run(3.0 - 1e-6)).passed
    assert not judged(run(3.0), run(2.999)).passed


@pytest.mark.parametrize("metric", ["estoi", "hit_minus_fa_derived"])
def test_other_metrics_are_gated_only_when_given_a_tolerance(metric):
    assert judged(*runs({metric: 0.4})).passed
    assert not judged(*runs({metric: 0.4}), tolerances=[f"{metric}=0.01"]).passed


def test_raising_h_fa_while_lowering_stoi_is_called_out():
    gate_report = judged(*runs({"hit_minus_fa": 0.55, "stoi": [0.68, 0.7, 0.7, 0.7, 0.7, 0.7]}))
    assert "H-FA rose while STOI fell in all, babble_-5dB." in message(gate_report)


@pytest.mark.parametrize(
    ("metric", "before", "after", "tolerances", "passes"),
    [
        ("output_delay_ms", 0, 9, [], True),
        ("output_delay_ms", 0, 11, [], False),
        ("output_delay_ms", 450, 0, [], True),
        ("output_level_db", -3, 2, [], True),
        ("output_level_db", -3, 4, [], False),
        ("output_level_db", -3, -10, [], False),
        ("output_level_db", np.nan, 0, [], False),
        ("real_time_factor", 0.1, 0.5, [], True),
        ("real_time_factor", 0.1, 0.5, ["real_time_factor=0.2"], False),
    ],
)
def test_delay_level_and_speed(metric, before, after, tolerances, passes):
    baseline, new = runs()
    for results, value in ((baseline, before), (new, after)):
        for record in results.records:
            record.totals[metric] = value
    assert judged(baseline, new, tolerances=tolerances).passed == passes


@pytest.mark.parametrize("levels", [[-30, 0, 0, 0, 0, 0], [-40, 0, 0, 0, 0, 40]])
def test_a_level_that_moves_in_one_condition_fails_though_the_mean_holds(levels):
    baseline, new = runs()
    for before, after, level in zip(baseline.records, new.records, levels, strict=True):
        before.totals["output_level_db"], after.totals["output_level_db"] = 0, level
    assert ("babble_-5dB", "output_level_db") in regressions(judged(baseline, new))


@pytest.mark.parametrize("where", [3, slice(None)], ids=["one", "all"])
@pytest.mark.parametrize(("side", "named"), [(0, "the baseline"), (1, "this run")])
def test_a_nan_in_one_run_does_not_pass(where, side, named):
    both = runs()
    both[side].records[0].values["stoi"][where] = np.nan
    gate_report = judged(*both)
    assert (gate_report.passed, f"not numbers in {named}" in message(gate_report)) == (False, True)


def test_an_utterance_that_is_undefined_in_both_runs_is_passed_over():
    for loss, passes in ((0, True), (0.02, False)):
        both = runs({"stoi": 0.7 - loss})
        for results in both:
            results.records[0].values["stoi"][3] = np.nan
        assert judged(*both).passed == passes


def test_a_metric_that_is_gone_does_not_pass():
    gate_report = judged(runs()[0], results_with({"mine": {"hit_minus_fa": 0.5}}))
    assert (gate_report.passed, "no longer has stoi" in message(gate_report)) == (False, True)


def older(results, *names):
    versions = {name: results.metrics[name].model_copy(update={"version": 0}) for name in names}
    return results.changed(metrics=results.metrics | versions)


def test_an_older_version_of_one_metric_is_left_out_and_the_others_still_gate():
    baseline, new = runs({"stoi": 0.5})
    gate_report = judged(older(baseline, "stoi"), new)
    assert gate_report.passed
    assert gate_report.comparison.notes[0].startswith("The baseline has stoi in version 0, now version")
    assert not judged(older(baseline, "hit_minus_fa"), new).passed
    assert not judged(older(baseline, "hit_minus_fa", "stoi"), baseline).passed


def test_the_disagreement_gate_needs_a_pair():
    one = {"a": {"hit_minus_fa": 0.5, "stoi": 0.7}}
    for other, passes, words in (
        ({}, False, "cannot be tested"),
        ({"b": {"stoi": 0.6}}, False, "cannot be tested"),
        ({"b": {"hit_minus_fa": 0.6, "stoi": 0.6}}, False, "hit_minus_fa prefers b, but stoi prefers a"),
        ({"b": {"hit_minus_fa": 0.4, "stoi": 0.6}}, True, "No two metrics disagree"),
    ):
        gate_report = judged(None, results_with(one | other), on_disagreement=True)
        assert (gate_report.passed, words in message(gate_report)) == (passes, True)
