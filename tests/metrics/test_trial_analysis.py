from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import pytest_maskbench as mb
from benchmarks.speaker_coverage import SHAPES, Shape, simulate
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_MEASURES, SPEAKER_METRICS
from pytest_maskbench.metrics.speaker.details import details_of
from pytest_maskbench.metrics.speaker.equal_error import EER
from pytest_maskbench.metrics.speaker.identification import ACCURACY
from pytest_maskbench.metrics.speaker.measure import estimates_of
from pytest_maskbench.metrics.speaker.trial_analysis import Scored, TrialAnalysis
from pytest_maskbench.stats import bootstrap
from pytest_maskbench.stats.estimate import Estimate, mean_of
from pytest_maskbench.stats.rate_interval import rate_interval

RUNS = 1000
SMALL = Shape(speakers=8, models=6, utterances=3)
PLAIN = {
    "eer": mb.eer,
    "eer_rocch": mb.eer_rocch,
    "min_dcf_0.05": lambda *scores: mb.min_dcf(*scores, 0.05),
    "min_dcf_0.01": mb.min_dcf,
    "miss_at_fa_0.01": mb.miss_at_false_alarm,
    "act_dcf_0.05": lambda *scores: mb.act_dcf(*scores, 0.05),
    "act_dcf_0.01": mb.act_dcf,
    "cllr": mb.cllr,
    "min_cllr": mb.min_cllr,
}


def scores_for(trials, seed=0, decimals=12):
    noise = np.random.default_rng(seed).normal(-2, 3, len(trials))
    return (noise + 5 * trials.target).round(decimals)


def estimates(trials, scores, *, llr=False, clean=None, measures=SPEAKER_MEASURES):
    analysis = TrialAnalysis(trials)
    on_clean = None if clean is None else Scored(analysis, clean)
    return estimates_of(measures, Scored(analysis, np.ravel(scores), llr=llr, clean=on_clean))


def details_for(trials, scores, *, llr):
    return details_of(Scored(TrialAnalysis(trials), scores, llr=llr))


def values(trials, scores, **options):
    return {name: estimate.value for name, estimate in estimates(trials, scores, **options).items()}


def digits(speakers=6, phrases=2, takes=2):
    """A text-dependent suite: a model for each speaker and phrase."""
    models, tests = np.arange(speakers * phrases), np.arange(speakers * phrases).repeat(takes)
    test, model = np.indices((len(tests), len(models))).reshape(2, -1)
    speaker, phrase = tests[test] // phrases == model // phrases, tests[test] % phrases == model % phrases
    return Trials(
        model=model,
        test=test,
        target=speaker & phrase,
        wrong_phrase=speaker & ~phrase,
        model_speaker=models // phrases,
        test_speaker=tests // phrases,
    ).select(speaker | phrase)


@pytest.mark.parametrize("decimals", [12, 0])
@pytest.mark.parametrize("shape", [SMALL, Shape(3, 3, 8)], ids=["speakers", "utterances"])
def test_each_draw_equals_the_plain_measure_on_repeated_trials(shape, decimals, monkeypatch):
    monkeypatch.setattr(bootstrap, "COLUMNS", 40)
    monkeypatch.setattr(bootstrap, "BLOCK", 8)
    monkeypatch.setattr(bootstrap, "CELLS_IN_ONE_BLOCK", 1)
    trials = shape.trials()
    scores, target = scores_for(trials, decimals=decimals), trials.target
    if shape is SMALL:
        counts = bootstrap.draw_counts(8)[:-1, 1:].T.astype(int)
        weights = counts[:, trials.test_speaker[trials.test]] * np.where(target, 1, counts[:, trials.model])
    else:
        weights = bootstrap.draw_counts(24)[:-1, 1:].T[:, trials.test]
    found = estimates(trials, scores, llr=True)
    for name, measure in PLAIN.items():
        draws = np.array([measure(scores.repeat(w * target), scores.repeat(w * ~target)) for w in weights])
        assert found[name].value == pytest.approx(measure(scores[target], scores[~target]))
        assert found[name].deviations == pytest.approx((draws - draws.mean()) / np.sqrt(38), abs=1e-9)
        assert found[name].df == (7 if shape is SMALL else 23)


@hypothesis_settings(max_examples=20)
@given(st.integers(0, 1000))
def test_the_order_of_the_trials_does_not_matter(seed):
    trials = SMALL.trials()
    scores, order = scores_for(trials, seed, decimals=0), np.random.default_rng(seed).permutation(len(trials))
    found, shuffled = estimates(trials, scores), estimates(trials.select(order), scores[order])
    assert found.keys() == shuffled.keys()
    for name, estimate in found.items():
        assert shuffled[name].value == pytest.approx(estimate.value)
        assert shuffled[name].deviations == pytest.approx(estimate.deviations)


def test_eer_alone_is_paired_with_the_full_set():
    trials = digits()
    scores = scores_for(trials)
    alone, among = estimates(trials, scores, measures=[EER])["eer"], estimates(trials, scores)["eer"]
    assert (alone.value, alone.events, *alone.deviations) == (among.value, among.events, *among.deviations)


def test_work_that_no_wanted_measure_needs_is_skipped(monkeypatch):
    monkeypatch.delattr(bootstrap.Resampled, "measure")
    monkeypatch.delattr(Scored, "roc")
    assert (
        estimates(SMALL.trials(), SMALL.trials().target, measures=[ACCURACY])[ACCURACY.metric.name].value == 1
    )


def test_every_declared_metric_can_be_had_and_calibration_needs_likelihood_ratios():
    trials = digits().model_copy(update={"speaker_sex": np.array([1, 1, 1, 2, 2, 2])})
    scores = scores_for(trials)
    everything = list(values(trials, scores, llr=True, clean=scores))
    assert everything == [metric.name for metric in SPEAKER_METRICS]
    left_out = set(everything) - set(values(trials, scores, clean=scores))
    assert left_out == {"act_dcf_0.05", "act_dcf_0.01", "cllr", "min_cllr"}


def test_unknown_speakers_give_values_without_noise():
    trials = SMALL.trials()
    unknown = Trials(model=trials.model, test=trials.test, target=trials.target)
    scores, analysis = scores_for(trials), TrialAnalysis(unknown)
    found, known = estimates(unknown, scores, llr=True), values(trials, scores, llr=True)
    assert (analysis.speakers, analysis.resamples_speakers) == (0, False)
    assert known.keys() - found.keys() == {"error_concentration"}
    for name, estimate in found.items():
        assert (estimate.value, estimate.deviations, estimate.events) == (
            pytest.approx(known[name]),
            None,
            None,
        )


@pytest.mark.parametrize(("speakers", "resampled"), [(4, False), (5, True)])
def test_speakers_are_resampled_from_five(speakers, resampled):
    analysis = TrialAnalysis(Shape(speakers, 2, 2).trials())
    assert (analysis.speakers, analysis.resamples_speakers) == (speakers, resampled)


def test_draws_that_leave_out_every_target_are_passed_over():
    trials = Shape(10, 2, 6).trials()
    for estimate in estimates(trials, scores_for(trials), llr=True).values():
        assert estimate.deviations is None or np.isfinite(estimate.deviations).all()
    assert estimates(trials, scores_for(trials))["eer"].standard_error > 0.01


def test_one_class_alone_has_no_measures():
    trials = SMALL.trials()
    impostors = trials.select(~trials.target)
    assert estimates(impostors, scores_for(impostors)) == {}


@pytest.mark.parametrize("scores", [np.zeros(5), np.full(144, np.nan)])
def test_scores_that_do_not_fit_are_refused(scores):
    with pytest.raises(InputError, match="144 trials"):
        estimates(SMALL.trials(), scores)


def test_identification_by_hand():
    scores = [
        [9, 1, 2],  # right
        [5, 5, 0],  # tied with one rival
        [4, 0, 3],  # wrong
        [1, 2, 0],  # not enrolled
    ]
    found = estimates(Shape(4, 3, 1).trials(), scores)
    assert (found["identification_accuracy"].value, found["identification_accuracy"].n) == (0.5, 3)
    # Two of the three are never named for sure, however low the threshold.
    assert found["open_set_eer"].value == pytest.approx(2 / 3)


def test_open_set_identification_sets_the_named_against_strangers():
    # Everyone is named correctly, but the weakest scores below the best stranger.
    found = values(Shape(3, 3, 1).trials(), [[9, 5, 0], [0, 8, 1], [2, 0, 3]])
    assert (found["identification_accuracy"], found["open_set_eer"]) == (1, pytest.approx(1 / 3))


def test_constant_scores_identify_at_chance():
    found = values(SMALL.trials(), np.zeros(144))
    assert (found["eer"], found["identification_accuracy"]) == (0.5, pytest.approx(1 / 6))


def test_a_speaker_with_several_models_is_one_candidate():
    trials = Trials(
        model=np.arange(4),
        test=np.zeros(4, int),
        target=np.array([True, True, False, False]),
        model_speaker=np.array([0, 0, 1, 1]),
        test_speaker=np.array([0]),
    )
    assert values(trials, [0, 7, 7, 7])["identification_accuracy"] == 0.5


def test_a_list_with_gaps_has_no_identification():
    trials = SMALL.trials()
    halves = trials.test_speaker[trials.test] % 2 == trials.model % 2
    for keep in np.arange(len(trials)) != 1, halves:
        part = trials.select(keep)
        assert not {"identification_accuracy", "open_set_eer"} & values(part, scores_for(part)).keys()


def test_accuracy_against_the_number_enrolled_averages_over_every_gallery():
    trials = SMALL.trials()
    scores = (scores_for(trials) / 3).round()
    details = details_for(trials, scores, llr=False)
    assert details.enrolled.tolist() == [2, 3, 4, 5, 6]
    for size, accuracy in zip(details.enrolled, details.accuracy, strict=True):
        credits = [
            (row[own] == row[list(gallery)].max()) / np.sum(row[list(gallery)] == row[own]).clip(1)
            for row, own in zip(scores.reshape(-1, 6), trials.test_speaker, strict=True)
            for gallery in combinations(range(6), size)
            if own in gallery
        ]
        assert accuracy == pytest.approx(np.mean(credits))


def test_wrong_phrases_are_reported_apart_and_are_never_impostors():
    trials = digits()
    deaf = values(trials, (trials.target | trials.wrong_phrase).astype(float))
    assert (deaf["eer"], deaf["min_dcf_0.05"], deaf["identification_accuracy"]) == (0, 0, 1)
    assert (deaf["wrong_phrase_eer"], deaf["wrong_phrase_accepted"]) == (0.5, 1)
    listening = values(trials, trials.target.astype(float))
    assert (listening["wrong_phrase_eer"], listening["wrong_phrase_accepted"]) == (0, 0)


def test_a_threshold_set_on_clean_speech_shows_a_shift_that_the_eer_hides():
    trials = SMALL.trials()
    clean = trials.target.astype(float)
    for shift, expected in (-0.6, (1, 0)), (0.4, (0, 0)), (0.6, (0, 1)):
        found = values(trials, clean + shift, clean=clean)
        assert found["eer"] == 0
        assert (found["miss_at_clean_threshold"], found["false_alarm_at_clean_threshold"]) == expected


def test_eer_by_sex_uses_only_pairs_of_that_sex():
    sex = np.array([1, 1, 1, 2, 2, 2, 0, 2])
    trials = SMALL.trials().model_copy(update={"speaker_sex": sex})
    scores, found = scores_for(trials), estimates(trials, scores_for(trials))
    for name, members in ("eer_female", [0, 1, 2]), ("eer_male", [3, 4, 5, 7]):
        keep = np.isin(trials.model, members) & np.isin(trials.test_speaker[trials.test], members)
        expected = mb.eer(scores[keep & trials.target], scores[keep & ~trials.target])
        assert (found[name].value, found[name].df) == (pytest.approx(expected), len(members) - 1)


def test_errors_spread_evenly_or_falling_on_two_of_ten_speakers():
    trials = Shape(10, 10, 2).trials()
    perfect = trials.target.astype(float)
    assert "error_concentration" not in values(trials, perfect)
    even = np.where(trials.test % 2, perfect, 1 - perfect)
    assert values(trials, even)["error_concentration"] == pytest.approx(0.2)
    twins = np.where((trials.model < 2) & (trials.test < 4), 1 - perfect, perfect)
    assert values(trials, twins)["error_concentration"] == pytest.approx(1)


def test_details_are_small_and_true_to_the_scores():
    trials = SHAPES["librispeech"].trials()
    scores = scores_for(trials)
    scores[1] = -1e9
    details, roc = (
        details_for(trials, scores, llr=True),
        mb.roc(scores[trials.target], scores[~trials.target]),
    )
    drawn = list(zip(details.miss, details.false_alarm, strict=True))
    assert 50 < len(drawn) <= 201
    assert (drawn[0], drawn[-1]) == ((0, 1), (1, 0))
    assert set(drawn) <= set(zip(roc.miss, roc.false_alarm, strict=True))
    assert (details.target_counts.sum(), details.nontarget_counts.sum()) == (216, 8424)
    assert details.bin_edges[0] > -20
    assert {point.label: point.threshold for point in details.points}["Bayes 0.05"] == pytest.approx(
        np.log(19)
    )
    assert not details.looks_inverted
    assert details_for(trials, -scores, llr=False).looks_inverted


@pytest.mark.parametrize("score", [0.0, 1e30])
def test_constant_scores_can_be_drawn(score):
    details = details_for(SMALL.trials(), np.full(144, score), llr=False)
    assert (np.diff(details.bin_edges) > 0).all()
    assert (details.miss.tolist(), details.looks_inverted) == ([0, 1], False)


def test_scores_that_differ_only_by_rounding_can_be_drawn():
    trials = SMALL.trials()
    details = details_for(trials, 1 + 2.3e-16 * trials.target, llr=False)
    assert (np.diff(details.bin_edges) > 0).all()


def test_a_lucky_guesser_on_few_trials_is_not_called_inverted():
    trials = Shape(3, 3, 2).trials()
    rng = np.random.default_rng(0)
    inverted = [details_for(trials, rng.normal(size=18), llr=False).looks_inverted for _ in range(200)]
    assert np.mean(inverted) < 0.05
    assert details_for(trials, -1.0 * trials.target, llr=False).looks_inverted


@pytest.mark.parametrize("errors", [0, 3, 40, 50])
def test_independent_trials_get_wilsons_interval(errors):
    rate = errors / 50
    estimate = Estimate(rate, 50, np.array([np.sqrt(rate * (1 - rate) / 50)]), df=10**9, events=50)
    assert rate_interval(estimate) == pytest.approx(binomtest(errors, 50).proportion_ci(method="wilson"))


def test_a_rate_is_worth_fewer_trials_when_speakers_differ_but_never_more_than_it_has():
    def width(error):
        return np.ptp(rate_interval(Estimate(0.1, 100, np.array([error]), df=10**9, events=100)))

    assert width(0) == width(0.01) == pytest.approx(width(0.03))
    assert width(0.06) > 1.8 * width(0.03)


def test_a_perfect_system_still_has_room_to_be_wrong():
    trials = SHAPES["demo"].trials()
    for name, estimate in estimates(trials, trials.target.astype(float)).items():
        low, high = rate_interval(estimate)
        assert low <= estimate.value <= high
        assert high - low > 0.03, name


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_the_truth_and_paired_tests_hold_their_size(shape):
    outcome = simulate(SHAPES[shape], eer=0.07, runs=RUNS, seed=0)
    assert 0.92 <= outcome["eer"][0] <= 0.98
    for coverage, size, _ in outcome.values():
        assert coverage >= 0.92
        assert binomtest(round(size * RUNS), RUNS, 0.05, alternative="greater").pvalue > 0.01


def test_min_dcf_is_covered_for_a_weak_system_on_few_speakers():
    outcome = simulate(SHAPES["demo"], eer=0.25, runs=500, seed=0)
    for name in "min_dcf_0.05", "min_dcf_0.01":
        assert 0.92 <= outcome[name][0] <= 0.98


def test_optimism_raises_only_the_upper_end_and_is_averaged_over_conditions():
    plain = Estimate(0.4, 100, np.array([0.05]), df=11, events=100)
    low, high = rate_interval(plain)
    assert rate_interval(mean_of([plain, replace(plain, optimism=0.1)])) == pytest.approx((low, high + 0.05))
    assert rate_interval(replace(plain, optimism=0.9)) == (low, 1)
