"""A mask's EER must not depend on how a machine rounds."""

import numpy as np

from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.pipelines.speaker.background import background_of
from pytest_maskbench.reference.gmm_ubm import GmmUbm
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite


def test_inaudible_noise_in_the_background_gives_the_same_model():
    background = list(background_of(Stimuli(load_suite("demo")), 16_000))
    rng, models = np.random.default_rng(0), [GmmUbm(), GmmUbm()]
    for model, level in zip(models, (0, 1e-5), strict=True):
        model.fit(
            [Audio(a.samples + level * rng.standard_normal(len(a.samples)), a.rate) for a in background]
        )
    one, other = (model.ubm for model in models)
    assert np.mean(np.abs(one.means - other.means) / np.sqrt(one.variances)) < 0.02
