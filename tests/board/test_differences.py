import numpy as np
import pytest
from scipy import stats

from benchmarks import flag_rate
from benchmarks.flag_rate import speakers, utterances
from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import Pairs, difference, holm, rank_intervals
from pytest_maskbench.board.table import interval
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.stats.estimate import from_jackknife, from_utterances, mean_of
from tests.synthetic import results_with

STOI, EER = CATALOG["stoi"], CATALOG["eer"]


def speaker_means(values, units):
    return [values[units == unit].mean() for unit in np.unique(units)]


def test_a_difference_is_a_paired_t_test_on_speaker_means():
    rng, units = np.random.default_rng(0), speakers()
    a, b, c, d = (utterances(rng, units, mean) for mean in (0.6, 0.5, 0.61, 0.51))
    first, second = (mean_of([from_utterances(x, units) for x in pair]) for pair in ((a, b), (c, d)))
    expected = stats.ttest_rel(speaker_means((a + b) / 2, units), speaker_means((c + d) / 2, units))
    found = difference(STOI, first, second)
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    alone = stats.ttest_1samp(speaker_means(a, units), 0).confidence_interval()
    assert interval(STOI, from_utterances(a, units)) == pytest.approx(tuple(alone))


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.array([1.0, 4, 2, 8, 5])
    estimate = from_jackknife(values.mean(), (values.sum() - values) / 4, 5)
    assert estimate.standard_error == pytest.approx(stats.sem(values))


def test_holm_by_hand():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])) == pytest.approx(
        [0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True
    )


def test_rounding_is_not_a_difference_however_consistent():
    units = speakers()
    values = utterances(np.random.default_rng(0), units, 0.6)
    assert difference(STOI, from_utterances(values + 1e-6, units), from_utterances(values, units)).p == 1
    assert difference(STOI, from_utterances(values + 1e-2, units), from_utterances(values, units)).p < 1e-9


@pytest.mark.parametrize(
    ("metric", "ranks"),
    [(STOI, [(1, 1), (2, 3), (2, 3), None, (4, 4)]), (EER, [(4, 4), (2, 3), (2, 3), None, (1, 1)])],
)
def test_ranks_show_ties(metric, ranks):
    rng, units = np.random.default_rng(0), speakers()
    estimates = [
        mean and from_utterances(utterances(rng, units, mean), units) for mean in (0.8, 0.6, 0.6, None, 0.4)
    ]
    assert rank_intervals(Pairs(metric, estimates)) == ranks


def flags(means, oracles=()):
    found = flag_rate.flags(means, oracles=frozenset(oracles))
    return [(f.a.metric.name, f.preferred_by_a, f.b.metric.name, f.preferred_by_b) for f in found]


def test_a_flag_needs_opposite_orders_and_knows_directions():
    x = {"hit_minus_fa": 0.5, "stoi": 0.7, "eer": 0.1}
    assert flags({"x": x, "y": {"hit_minus_fa": 0.4, "stoi": 0.6, "eer": 0.2}}) == []
    assert flags({"x": x, "y": {"hit_minus_fa": 0.6, "stoi": 0.6}}) == [("hit_minus_fa", "y", "stoi", "x")]
    assert flags({"x": x, "y": {"stoi": 0.8, "eer": 0.2}}) == [("stoi", "y", "eer", "x")]
    assert flags({"x": x, "y": {"stoi": 0.8, "eer": 0.2}}, oracles=["y"]) == []


def test_a_derived_measure_raises_no_flag():
    systems = {
        "x": {"hit_minus_fa_derived": 0.5, "stoi": 0.7},
        "y": {"hit_minus_fa_derived": 0.6, "stoi": 0.6},
    }
    assert Board(results_with(systems)).findings == []
    native = {name: own | {"hit_minus_fa": own["hit_minus_fa_derived"]} for name, own in systems.items()}
    assert Board(results_with(native)).findings


@pytest.mark.parametrize("step", [0, 0.05])
def test_false_flags_are_raised_in_at_most_five_percent_of_tables(step):
    """With a step, H-FA really differs and the rest is equal: the hardest case."""
    assert flag_rate.false_flag_rate(20, step, tables=1000) <= 0.05


@pytest.mark.parametrize("count", [12, 40])
def test_intervals_cover_the_truth(count):
    assert 0.92 <= flag_rate.coverage(count) <= 0.98
