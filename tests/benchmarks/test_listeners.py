"""The benchmark of metrics against listeners, and the table that the package ships from it."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from benchmarks.listeners.judging import judge
from benchmarks.listeners.page import PAGE, with_current_tables
from benchmarks.listeners.points import Points, load_points
from benchmarks.listeners.studies import REMAKES, STUDIES, jorgensen2011
from pytest_maskbench.metrics.listeners.studies import outcomes


def wins(study, *metrics, kinds=None):
    (outcome,) = (each for each in outcomes() if each.study.name == study)
    tallies = [t for t in outcome.tallies if set(t.wins) == set(metrics)]
    tallies = [t for t in tallies if kinds is None or t.prefers_unprocessed in kinds]
    return [sum(tally.wins[name] for tally in tallies) for name in metrics]


def test_the_shipped_table_is_what_the_saved_points_give():
    assert outcomes() == [judge(study, load_points(study.name)) for study in STUDIES]


def test_the_page_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert with_current_tables(page, outcomes()) == page
    assert with_current_tables(page, outcomes()[1:]) != page


def test_the_counts_that_were_known_beforehand_come_out():
    assert wins("kressner2015", "stoi", "hit_minus_fa", kinds=[None]) == [45, 9]
    assert wins("tmhint_qi", "words_recognised", "stoi") == [106, 7]


def test_a_study_is_no_evidence_on_a_metric_that_was_fitted_to_it():
    fitted = [(outcome, name) for outcome in outcomes() for name in outcome.study.fitted]
    assert [name in outcome.pearson for outcome, name in fitted] == [False]


def test_pairs_are_counted_by_kind_and_within_a_condition():
    rows = {
        # listeners, STOI, ESTOI
        ("unprocessed", "here"): (50, 0.5, 0.5),
        ("worse", "here"): (40, 0.6, 0.4),
        ("better", "here"): (60, 0.4, 0.3),
        ("as good", "here"): (60, 0.3, 0.6),
        ("alone", "there"): (0, 0.9, 0.1),
    }
    scores, stoi, estoi = (
        dict(zip(rows, column, strict=True)) for column in zip(*rows.values(), strict=True)
    )
    outcome = judge(STUDIES[0], Points(scores, {"stoi": stoi, "estoi": estoi}, {}))
    assert {tally.prefers_unprocessed: tally.wins for tally in outcome.tallies} == {
        None: {"stoi": 0, "estoi": 1},  # "as good" and "worse"; the listeners tie it with "better"
        "estoi": {"stoi": 0, "estoi": 1},  # "worse"
        "stoi": {"stoi": 0, "estoi": 1},  # "as good"
    }


@pytest.mark.parametrize(
    ("study", "file", "columns"),
    [
        ("tmhint_qi", "tmhint_qi", ["listener_correct", "stoi", "pesq_norm", "asr_score"]),
        ("tmhint_qi_quality", "tmhint_qi", ["listener_quality_norm", "stoi", "pesq_norm", "asr_score"]),
        ("oliveira2026", "oliveira2026", ["listener_wacc", "estoi_pct", "whisper_base_en_wacc"]),
        ("yamamoto2020", "yamamoto2020_gedi", ["listener_delta_pct", "stoi_delta_pct", "estoi_delta_pct"]),
    ],
)
def test_the_points_are_the_published_ones(real_data, study, file, columns):
    published = pd.read_csv(real_data / "listeners" / f"{file}.csv").query("system.str.lower() != 'clean'")
    points = load_points(study)
    saved = [list(column.values())[: len(published)] for column in (points.scores, *points.values.values())]
    assert saved[: len(columns)] == [published[name].tolist() for name in columns]


def test_the_thresholds_are_the_published_ones(real_data):
    published = pd.read_csv(real_data / "listeners" / "jorgensen2011.csv").query("value > 0")
    rooms = {t30: rise for (t30, _), rise in jorgensen2011.RISE_BY_ROOM.items()}
    assert rooms | jorgensen2011.RISE_BY_FACTOR == dict(
        zip(published.value, published.delta_srt_db, strict=True)
    )


@pytest.mark.parametrize(("t30", "c50_db"), jorgensen2011.RISE_BY_ROOM)
def test_a_room_has_the_studys_clarity_and_decay(t30, c50_db):
    energy = jorgensen2011.room(t30, c50_db) ** 2
    assert 10 * np.log10(energy[:800].sum() / energy[800:].sum()) == pytest.approx(c50_db)
    decay = 10 * np.log10(np.cumsum(energy[::-1])[::-1])
    start, end = (np.argmax(decay < decay[0] - fall) for fall in (5, 35))
    assert 2 * (end - start) / 16000 == pytest.approx(t30, rel=0.1)


def test_subtraction_leaves_of_gaussian_noise_what_theory_says():
    """A unit's power is exponential, so a factor k leaves exp(-k) of it. Resynthesis loses a little more."""
    noise = np.random.default_rng(0).standard_normal(48000).astype(np.float32)
    left = [np.mean(jorgensen2011.subtracted(noise, noise, factor) ** 2) for factor in (0, 1, 2)]
    assert left == pytest.approx(np.exp([0, -1, -2]), rel=0.25)


@pytest.mark.parametrize("study", REMAKES)
def test_the_saved_points_are_what_the_product_measures(real_data, study):
    """If not, run the benchmark again. A sampled mask depends on rounding."""
    remake = REMAKES[study]
    first_two = replace(remake, heard=lambda *given: islice(remake.heard(*given), 2))
    fresh, saved = first_two.measure(real_data, ["stoi"]), load_points(study)
    assert len(fresh.scores) == 2
    for point, score in fresh.scores.items():
        assert saved.scores[point] == pytest.approx(score)
        assert saved.values["stoi"][point] == pytest.approx(fresh.values["stoi"][point], abs=0.003)
