"""The one fixed speaker model that listens to every mask system's output."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.data.cache.store import source_digest
from pytest_maskbench.pipelines.enhancement.measuring import Scorer
from pytest_maskbench.pipelines.speaker.background import background_of
from pytest_maskbench.reference.gmm_ubm import GmmUbm, Ubm
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.inputs import Audio


def reference_scorer(stimuli: Stimuli) -> Scorer | None:
    """From a waveform at the suite's rate and the indices of enrolled models, to their scores.

    None if the suite has no trials or no training speech.
    """
    suite = stimuli.suite
    if suite.trials is None or not suite.training:
        return None
    stored = stimuli.cached(("reference", source_digest("reference")), lambda: _trained(stimuli)).read(0)
    model = GmmUbm()
    model.ubm = Ubm(stored["weights"], stored["means"], stored["variances"])
    changes = model.ubm.changes(stored["enrolled"])

    def score(samples: Floats, models: Ints) -> Floats:
        return (
            model.scores(changes[models], Audio(samples, suite.signal.rate)) if len(models) else np.empty(0)
        )

    return score


def _trained(stimuli: Stimuli) -> Iterator[dict[str, Any]]:
    rate = stimuli.suite.signal.rate
    model = GmmUbm()
    model.fit(background_of(stimuli, rate))
    enrolled = [
        model.enroll([Audio(stimuli.test_scene.clean(utterance), rate) for utterance in utterances])
        for utterances in stimuli.suite.roles.enrolments
    ]
    ubm = model.ubm
    yield {"weights": ubm.weights, "means": ubm.means, "variances": ubm.variances, "enrolled": enrolled}
