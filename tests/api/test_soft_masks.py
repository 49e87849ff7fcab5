"""Every mask has an H-FA, and it does not depend on the scale of its gains."""

import numpy as np
import pytest

import pytest_maskbench as mb
from tests.systems import denoised, denoiser, floor, values

CURVES = {
    "plain": lambda gains: gains,
    "root": np.sqrt,
    "fourth": lambda gains: gains**4,
    "floored": lambda gains: 0.3 + 0.7 * gains,
    "bytes": lambda gains: (255 * np.sqrt(gains)).astype(np.uint8),
}


def wiener(mixture):
    speech, noise = mixture.grid.energy(mixture.oracle.speech), mixture.grid.energy(mixture.oracle.noise)
    return speech / (speech + noise)


# On the suite's grid, a Wiener gain above 0.24 is the ideal mask itself.
@pytest.mark.parametrize(("grid", "expected"), [(None, 1), (mb.STFT(n_fft=512, hop=128), 0.93)])
def test_any_increasing_function_of_the_gains_has_one_h_fa(real_speech, grid, expected):
    @mb.mask_estimator(oracle=True, grid=grid, params={"curve": list(CURVES)})
    def curved(mixture, curve):
        return CURVES[curve](wiener(mixture))

    result = mb.evaluate(curved, real_speech)
    found = values(result, "hit_minus_fa").drop("unprocessed")
    assert np.ptp(found) < 0.01
    assert found.mean() == pytest.approx(expected, abs=0.015)
    assert values(result, "mask_threshold")["curved(curve=plain)"] == pytest.approx(
        0.24, abs=0.06 if grid else 0.002
    )
    assert "hit_minus_fa" not in set(result.disagreements.metric_a)
    assert ("carried onto the suite's grid" in repr(result)) == bool(grid)


def test_random_gains_gain_nothing_from_the_best_threshold(real_speech):
    uniform = mb.mask_estimator(lambda mixture: mixture.rng.random(mixture.energy.shape), name="uniform")
    assert 0 <= values(mb.evaluate(uniform, real_speech), "hit_minus_fa")["uniform"] < 0.02


def test_a_given_threshold_is_kept_and_gains_are_applied_as_they_are(one_condition):
    @mb.mask_estimator(oracle=True, threshold=0.3, params={"kept": [0.29, 0.31]})
    def faint(mixture, kept):
        return np.where(mixture.oracle.ideal, kept, 0.28)

    @mb.mask_estimator(grid=mb.STFT(), oracle=True)
    def complex_ratio(mixture):
        return mixture.grid.spectrum(mixture.oracle.speech) / mixture.spectrum

    result = mb.evaluate([faint, complex_ratio], one_condition)
    found, stoi = values(result, "hit_minus_fa"), values(result, "stoi")
    assert (found["faint(kept=0.29)"], found["faint(kept=0.31)"]) == (0, 1)
    assert stoi["faint(kept=0.31)"] < stoi["unprocessed"] + 0.05
    assert values(result, "si_sdr")["complex_ratio"] > 60


def test_an_equaliser_raises_no_flag_and_only_tested_masks_have_predicted_words(small_suite):
    emphasised = mb.enhancer(
        lambda mixture: np.convolve(denoised(mixture.samples), [1, -0.97]), name="emphasised"
    )
    soft = mb.mask_estimator(lambda mixture: 0.1 + floor(mixture), name="soft")
    result = mb.evaluate([denoiser, emphasised, floor, soft], small_suite)
    derived = values(result, "hit_minus_fa_derived")
    assert derived["denoiser"] > derived["emphasised"] + 0.05
    flags = result.disagreements
    assert not flags[
        flags.preferred_by_a.isin(["denoiser", "emphasised"])
        & flags.preferred_by_b.isin(["denoiser", "emphasised"])
    ].size
    assert not [name for name in {*flags.metric_a, *flags.metric_b} if "derived" in name]
    predicted = result.table.query("metric == 'predicted_words'").dropna(subset="value")
    assert set(zip(predicted.system, predicted.condition, strict=True)) == {
        ("floor", "babble_-5dB"),
        ("unprocessed", "babble_-5dB"),
    }
