"""The baseline gate on made-up embeddings: 12 speakers with 4 test recordings each."""

import numpy as np
import pytest

from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.gates.baseline import Comparison
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.suites.design import Condition, Design

SPEAKERS = np.repeat(np.arange(12), 4)
TEST, MODEL = np.indices((48, 12), np.int32).reshape(2, -1)
TRIALS = Trials(
    model=MODEL, test=TEST, target=SPEAKERS[TEST] == MODEL, model_speaker=np.arange(12), test_speaker=SPEAKERS
)
# How far a recording lies from its speaker's voice.
CONDITIONS = {"clean": 1.0, "babble_0dB": 2.5}
DESIGN = Design(
    name="made up",
    fingerprint="f",
    conditions={"speaker": [Condition(name=name) for name in CONDITIONS]},
    trials=TRIALS,
    speakers=SPEAKERS.tolist(),
)


def run(seed=0, *, in_tests=0.0, in_enrolment=0.0, spread=1.0, constant=(), enrolled=(), llr=None):
    """`constant` recordings, and the `enrolled` models, all get one embedding. `llr` maps cosines to LLRs."""
    fixed, rng = np.random.default_rng(99), np.random.default_rng(seed)
    voices, one = fixed.normal(size=(12, 24)), fixed.normal(size=24)
    models = voices + in_enrolment * rng.normal(size=voices.shape)
    models[list(enrolled)] = one
    records = []
    for condition, distance in CONDITIONS.items():
        tests = voices[SPEAKERS] + spread * distance * fixed.normal(size=(48, 24))
        tests += in_tests * rng.normal(size=tests.shape)
        tests[list(constant)] = one
        cosines = tests @ models.T / np.outer(*(np.linalg.norm(each, axis=1) for each in (tests, models)))
        records.append(Record(system="mine", condition=condition, scores=(llr or np.array)(cosines.ravel())))
    provenance = Provenance(versions={}, started="2020-01-01T00:00:00+00:00")
    system = SystemInfo(
        name="mine", task="speaker", kind="speaker_model", provenance=provenance, llr=bool(llr)
    )
    return Scoring(
        Results(provenance=provenance, suite=DESIGN, systems=[system], records=records, metrics=CATALOG)
    )


def outcome(baseline, new):
    (found,) = Comparison(baseline, new, {}).outcomes
    return found


@pytest.mark.parametrize("noise", [{}, {"in_tests": 0.2}, {"in_enrolment": 0.1}], ids=str)
@pytest.mark.parametrize("hit", [(9, 30), (20, 21, 22, 23), range(24)], ids=len)
def test_one_embedding_for_some_recordings_fails_and_mending_it_passes(hit, noise):
    whole, broken = run(1, **noise), run(2, constant=hit, **noise)
    found = outcome(whole, broken)
    assert not found.passed
    assert found.utterances[0] in hit
    assert outcome(broken, whole).passed


@pytest.mark.parametrize("noise", [{}, {"in_tests": 0.2}, {"in_enrolment": 0.1}], ids=str)
def test_a_broken_enrolment_is_named(noise):
    found = outcome(run(1, **noise), run(2, enrolled=[4], **noise))
    assert (found.passed, "Enrolment 5 broke" in found.message) == (False, True)


def test_a_much_worse_model_fails_and_a_better_one_passes():
    assert not outcome(run(), run(spread=2)).passed
    assert outcome(run(spread=2), run()).passed


def test_the_scale_of_scores_matters_only_to_likelihood_ratios():
    usual, shifted = (run(llr=lambda cosine, shift=shift: 10 * cosine - 3 + shift) for shift in (0, 50))
    regressions = {c.metric.name for c in Comparison(usual, shifted, {}).changes if c.is_regression}
    assert regressions == {"cllr"}
    assert outcome(run(), usual).passed


@pytest.mark.parametrize("noise", [{"in_tests": 0.8}, {"in_enrolment": 0.5}], ids=str)
def test_another_seed_rarely_fails(noise):
    comparisons = [Comparison(run(2 * n, **noise), run(2 * n + 1, **noise), {}) for n in range(60)]
    assert sum(any(change.is_within_noise for change in each.changes) for each in comparisons) > 30
    # A true rate of 5% gives more than 7 of 60 once in 100 times.
    assert sum(not each.outcomes[0].passed for each in comparisons) <= 7
