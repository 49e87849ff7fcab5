"""What every measure in the registry must do."""

import warnings
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile

import pytest_maskbench as mb
from pytest_maskbench.metrics.observation import MaskObservation
from pytest_maskbench.metrics.registry import MEASURES
from pytest_maskbench.metrics.selection import select
from pytest_maskbench.pipelines.enhancement.instruments import Instruments
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from tests.project import DEMO
from tests.systems import values


@mb.mask_estimator(oracle=True)
def nearly_ideal(mixture):
    return mb.sample_mask(mixture.oracle.ideal, alpha=0.02, beta=0.05, gamma=1.5, seed=mixture.rng)


@mb.mask_estimator(oracle=True)
def poor(mixture):
    return mb.sample_mask(mixture.oracle.ideal, alpha=0.4, beta=0.6, gamma=1.5, seed=mixture.rng)


@mb.mask_estimator(oracle=True)
def soft(mixture):
    return 0.1 + 0.8 * mixture.oracle.ideal


@mb.mask_estimator
def silence(mixture):
    return np.zeros(mixture.energy.shape)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """Four short test utterances, since some measures are networks."""
    folder = tmp_path_factory.mktemp("contract")
    for path in DEMO.glob("test/t0[1-4]/*/*.ogg"):
        (copy := folder / path.relative_to(DEMO).with_suffix(".wav")).parent.mkdir(
            parents=True, exist_ok=True
        )
        soundfile.write(copy, *soundfile.read(path))
    (folder / "suite.yaml").write_text(
        f"speech: test\nbackground: {DEMO}/background\nutterances_per_speaker: 1\n"
        "noises: babble\nsnrs_db: -5\n"
    )
    return folder / "suite.yaml"


@pytest.fixture(scope="module")
def standard(tmp_path_factory):
    """All of the demo's talkers, so that an EER is more than luck."""
    suite = tmp_path_factory.mktemp("standard") / "suite.yaml"
    suite.write_text(f"speech: {DEMO}/test\nbackground: {DEMO}/background\nnoises: babble\nsnrs_db: -5\n")
    return mb.evaluate([nearly_ideal, poor, soft, silence], suite)


@pytest.fixture(scope="module", params=MEASURES, ids=lambda measure: measure.name)
def measure(request):
    if absent := [package for package in request.param.packages if not find_spec(package)]:
        pytest.skip(f"needs {absent[0]}")
    return request.param


@pytest.fixture(scope="module")
def result(measure, suite, standard):
    if not measure.optional:
        return standard
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return mb.evaluate([nearly_ideal, poor, silence], suite, metrics=measure.name)


def test_values_lie_within_the_declared_bounds(measure, result):
    for metric in (metric for metric in measure.metrics if metric.in_csv):
        found = values(result, metric.name).dropna()
        lowest, highest = metric.lowest, metric.highest
        assert len(found), metric.name
        assert found.between(
            -np.inf if lowest is None else lowest, np.inf if highest is None else highest
        ).all()


def test_a_better_output_is_better_in_the_declared_direction(measure, result):
    for metric in measure.metrics:
        if metric.sign and not metric.of_system:
            found = values(result, metric.name)
            assert metric.sign * (found["nearly_ideal"] - found["poor"]) > 0, metric.name
        else:
            assert not metric.ranked


def test_silence_scores_badly_or_is_a_named_failure(measure, result):
    assert values(result, "stoi")["silence"] == 0
    for metric in (metric for metric in measure.metrics if metric.headline):
        found = values(result, metric.name)
        if np.isnan(found["silence"]):
            assert [text for text in result.failures if f"{measure.name} failed on silence" in text]
        else:
            assert metric.sign * (found["nearly_ideal"] - found["silence"]) > 0, metric.name


def test_a_batch_gives_what_its_members_give_alone(measure, suite):
    stimuli = Stimuli(load_suite(str(suite)))
    selection = select(None, [measure.name] * measure.optional, stimuli.suite.signal.rate)
    (measure,) = (each for each in selection.measures if each.name == measure.name)
    truths = [stimulus.truth for stimulus in stimuli.for_masks(stimuli.suite.conditions["mask"][0])][:2]
    if measure.reads == "mask":
        batch = [MaskObservation(n, t.ideal, np.roll(t.ideal, 2, axis=1), 0.5) for n, t in enumerate(truths)]
    else:
        batch = [Output.unprocessed(truth).observation for truth in truths]
    take = Instruments(selection, stimuli).take
    together = take(measure, batch)
    assert all(together)
    np.testing.assert_equal(list(together), [take(measure, [seen])[0] for seen in batch])


def test_values_come_back_from_the_file(measure, result, tmp_path):
    result.write(tmp_path)
    names = [metric.name for metric in measure.metrics]
    before, after = (table[table.metric.isin(names)] for table in (result.table, mb.load_results(tmp_path)))
    assert before.value.notna().any()
    assert after.equals(before)
