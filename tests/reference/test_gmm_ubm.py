import tracemalloc

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.errors import InputError
from pytest_maskbench.reference.gmm_ubm import GmmUbm
from pytest_maskbench.systems.inputs import OnDemand


def frames_as_audio(seed, shift=0.0, frames=300):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(frames, 3)) + 3 * rng.integers(2, size=(frames, 3)) + shift
    return Audio(points.astype(np.float32), 16_000)


def fitted(components, **options):
    model = GmmUbm(components, features=lambda samples, _rate: samples, **options)
    model.fit([frames_as_audio(seed) for seed in range(8)])
    return model


def log_joint(ubm, means, audio):
    densities = norm.logpdf(audio.samples[:, None], means, np.sqrt(ubm.variances))
    return densities.sum(axis=2) + np.log(ubm.weights)


def test_each_mean_adapts_by_n_over_n_plus_16():
    model, audio = fitted(4), frames_as_audio(10, shift=0.5)
    posteriors = softmax(log_joint(model.ubm, model.ubm.means, audio), axis=1)
    n = posteriors.sum(axis=0)[:, None]
    expected = n / (n + 16) * (posteriors.T @ audio.samples / n) + 16 / (n + 16) * model.ubm.means
    np.testing.assert_allclose(model.enroll([audio]), expected, atol=1e-4)


@pytest.mark.parametrize("components", [1, 5, 8])
def test_the_score_is_the_mean_log_likelihood_ratio_on_the_five_likeliest_components(components):
    model, test = fitted(components), frames_as_audio(11, shift=0.5)
    speakers = np.stack([model.enroll([frames_as_audio(10, shift)]) for shift in (0.5, -0.5)])
    likeliest = np.argsort(-log_joint(model.ubm, model.ubm.means, test), axis=1)[:, :5]
    *adapted, background = (
        logsumexp(np.take_along_axis(log_joint(model.ubm, means, test), likeliest, axis=1), axis=1).mean()
        for means in (*speakers, model.ubm.means)
    )
    expected = pytest.approx(np.array(adapted) - background, abs=1e-5)
    assert [model.score(speaker, test) for speaker in speakers] == expected
    assert model.scores(model.ubm.changes(speakers), test) == expected


def test_training_is_deterministic():
    np.testing.assert_array_equal(fitted(8).ubm.means, fitted(8).ubm.means)


@pytest.mark.filterwarnings("error")
def test_frames_far_from_everything_score_finitely():
    model = fitted(8)
    assert np.isfinite(model.score(model.enroll([frames_as_audio(1, 50)]), frames_as_audio(2, -500)))


def test_memory_does_not_grow_with_the_background():
    def peak(recordings):
        model = GmmUbm(2, most_frames=2000, features=lambda samples, _rate: samples)
        tracemalloc.start()
        model.fit(OnDemand(lambda seed: frames_as_audio(seed, frames=2000), range(recordings)))
        held = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return held

    fitted(2)
    assert peak(100_000) < 2 * peak(10)


def test_no_background_is_refused():
    with pytest.raises(InputError, match="background:"):
        GmmUbm().fit([])


def test_training_finds_well_separated_clusters():
    rng = np.random.default_rng(0)
    centres = np.array([[-9.0, -6], [-3, -2], [3, 2], [9, 6]])
    points = centres[rng.integers(4, size=8000)] + rng.normal(0, 0.5, (8000, 2))
    model = GmmUbm(4, features=lambda samples, _rate: samples, iterations=40)
    model.fit([Audio(points.astype(np.float32), 16_000)])
    order = np.argsort(model.ubm.means[:, 0])
    assert model.ubm.means[order] == pytest.approx(centres, abs=0.05)
    assert model.ubm.variances == pytest.approx(np.full((4, 2), 0.25), abs=0.03)
    assert model.ubm.weights == pytest.approx(np.full(4, 0.25), abs=0.02)
