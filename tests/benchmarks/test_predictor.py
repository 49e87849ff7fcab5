import csv

import numpy as np
import pytest
from matplotlib.image import imread

from benchmarks.listeners.predictor import figures, report
from benchmarks.listeners.predictor.candidates import POOL
from benchmarks.listeners.predictor.measurements import (
    load_features,
    measure_checks,
    measure_masks,
    percentages,
)
from benchmarks.listeners.predictor.models import Form, Model, fit, rmse
from benchmarks.listeners.predictor.validation import Procedure, Validation, error
from benchmarks.listeners.studies.kressner2015 import (
    CLOSING_EXAMPLE,
    FITTED,
    IDEAL,
    MISSES,
    NOISE_LEAD,
    RATES,
    SCORES,
    UNPROCESSED,
    Errors,
    sentences,
)
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.metrics.waveform.intelligibility import CEILING, INTERCEPT, WEIGHTS

SHIPPED_FORM = Form(tuple(feature.__name__ for feature in WEIGHTS))
FEATURES = {name: POOL[name] for name in ("stoi", *SHIPPED_FORM.features)}


@pytest.fixture(scope="module")
def unseen(real_data):
    return sentences(real_data, slice(FITTED.stop, FITTED.stop + 1))


@pytest.fixture(scope="module")
def table(unseen):
    return measure_masks(unseen, FEATURES) | measure_checks(unseen, FEATURES)


def values(table, measure, conditions):
    return np.array([percentages(table, errors)[measure] for errors in conditions])


def cost_of_clustering(table, measure, alpha, beta):
    scattered, clustered = values(table, measure, [Errors(alpha, beta, 1), Errors(alpha, beta, 2.5)])
    return scattered - clustered


def residuals(table, measure):
    return values(table, measure, [s.errors for s in report.MASKED]) - [s.words for s in report.MASKED]


def test_the_scores_are_the_published_ones(real_data):
    with (real_data / "listeners" / "normal_hearing.csv").open(encoding="utf-8") as file:
        columns = ("experiment", "alpha", "beta", "gamma", "words_correct")
        published = [tuple(float(row[name] or 1) for name in columns) for row in csv.DictReader(file)]
    assert sorted((s.experiment, *s.errors, s.words) for s in SCORES) == sorted(published)


def test_the_babble_is_at_minus_5_db_and_surrounds_the_sentence(unseen):
    for sentence in unseen:
        snr_db = 20 * np.log10(rms(sentence.clean[NOISE_LEAD:-NOISE_LEAD]) / rms(sentence.noise))
        assert snr_db == pytest.approx(-5, abs=0.01)
        assert not sentence.clean[:NOISE_LEAD].any()
        assert sentence.noise[:NOISE_LEAD].all()


def test_hit_minus_fa_is_flat_in_gamma(table):
    for rate in RATES:
        for alpha, beta in ((rate, 0), (0, rate)):
            found = values(table, "H-FA", [Errors(alpha, beta, gamma) for gamma in MISSES])
            assert found == pytest.approx(100 * (1 - rate), abs=1)


def test_hit_minus_fa_follows_listeners_at_one_gamma(table):
    found = values(table, "H-FA", [score.errors for score in report.AT_GAMMA_2])
    assert np.corrcoef(found, [s.words for s in report.AT_GAMMA_2])[0, 1] == pytest.approx(0.97, abs=0.01)


def test_stoi_follows_clustered_misses_but_not_clustered_false_alarms(table):
    assert cost_of_clustering(table, "Mapped STOI", 0, 0.6) > 25  # listeners lose 40
    assert cost_of_clustering(table, "Mapped STOI", 0.2, 0) < 4  # listeners lose 16


def test_stoi_over_predicts(table):
    assert residuals(table, "Mapped STOI").min() > 0
    assert residuals(table, "Mapped STOI").mean() > 15


def test_stoi_prefers_the_wrong_mask_in_the_closing_example(table):
    scattered, clustered = values(table, "Mapped STOI", CLOSING_EXAMPLE)
    assert clustered > scattered + 4


def test_the_predictor_follows_both_kinds_of_clustering(table):
    assert cost_of_clustering(table, "predicted_words", 0, 0.6) == pytest.approx(40.2, abs=8)
    assert cost_of_clustering(table, "predicted_words", 0.2, 0) == pytest.approx(16.4, abs=8)
    assert rmse(residuals(table, "predicted_words")) < 4.6


def test_the_shipped_constants_are_the_fit_to_the_saved_features():
    model = fit(SHIPPED_FORM, load_features(), SCORES)
    assert model.ceiling / 100 == pytest.approx(CEILING, abs=0.001)
    assert model.weights == pytest.approx([INTERCEPT, *WEIGHTS.values()], abs=0.01)
    assert set(load_features()[UNPROCESSED]) == set(SHIPPED_FORM.features)


def test_the_saved_features_are_what_the_product_computes(real_data):
    """If not, run the study again. A sampled mask depends on rounding, so only its mean is held."""
    sampled = Errors(0.2, 0.2, 2)
    fresh, saved = (
        measure_masks(sentences(real_data, FITTED), FEATURES, [UNPROCESSED, sampled]),
        load_features(),
    )
    for name in SHIPPED_FORM.features:
        assert fresh[UNPROCESSED][name] == pytest.approx(saved[UNPROCESSED][name], abs=0.001)
        assert fresh[sampled][name].mean() == pytest.approx(saved[sampled][name].mean(), abs=0.008)


def test_the_study_and_the_product_compute_one_model(table):
    model = Model(SHIPPED_FORM, 100 * CEILING, np.array([INTERCEPT, *WEIGHTS.values()]))
    assert model.behaves(table)
    for measures in table.values():
        assert model.predict(measures) == pytest.approx(100 * measures["predicted_words"].mean())


def test_a_model_that_ignores_the_speech_does_not_behave(table):
    assert not Model(Form(("patchiness",)), 80, np.array([3, -5])).behaves(table)


@pytest.mark.parametrize("criterion", ["BIC", "transfer"])
def test_a_fold_never_sees_the_scores_that_it_predicts(table, criterion):
    forms = [Form(("stoi",)), Form(("stoi", "patchiness")), SHIPPED_FORM]
    procedure = Procedure("three forms", forms, criterion)
    changed = [s._replace(words=s.words / 2 + 20) if s.experiment == 3 else s for s in SCORES]
    before, after = (Validation(table, scores).choose(procedure, (1, 2)) for scores in (SCORES, changed))
    assert (before.form, before.ceiling) == (after.form, after.ceiling)

    one_form = Procedure("one form", [SHIPPED_FORM])
    before, after = (Validation(table, scores).folds(one_form) for scores in (SCORES, changed))
    assert [before[e].ceiling == after[e].ceiling for e in (1, 2, 3)] == [False, False, True]


def test_held_out_error_is_well_below_that_of_stoi(table):
    validation = Validation(table)
    stoi, shipped = (
        validation.held_out(validation.folds(Procedure("", [form])))
        for form in (Form(("stoi",)), SHIPPED_FORM)
    )
    assert len(shipped) == 50
    assert error(shipped) < 0.75 * error(stoi)


def test_every_candidate_is_defined_on_the_checks(unseen):
    table = measure_masks(unseen[:1], POOL, [IDEAL]) | measure_checks(unseen[:1], POOL)
    assert all(np.isfinite(measures[name]).all() for measures in table.values() for name in POOL)


def test_the_figures_and_tables_are_made(table, tmp_path):
    validation = Validation(table)
    predictions = validation.held_out(validation.folds(Procedure("", [SHIPPED_FORM])))
    figures.draw_rates(figures.panels(table), tmp_path / "rates.png")
    figures.draw_contours(figures.panels(table), tmp_path / "contours.png")
    figures.draw_held_out({"one": predictions, "two": predictions}, tmp_path / "held-out.png")
    assert [imread(path).std() > 0 for path in tmp_path.iterdir()] == [True] * 3
    assert "| Listeners | 68 to 51 | 56 to 16 | 61 to 58 |" in report.replication(table)
    # Where two measures disagree, exactly one of them is right.
    count, hit_minus_fa, stoi, _ = map(int, report.sides(table, predictions).splitlines()[2].split("|")[2:6])
    assert count == hit_minus_fa + stoi > 0
