"""The EER of one fixed speaker model, which listens to every system's output."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_maskbench.data.cache.store import source_digest
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.metrics.measure import SCORES, Components, Measure, Setting, Take, each
from pytest_maskbench.metrics.observation import Observation
from pytest_maskbench.metrics.speaker.equal_error import EER
from pytest_maskbench.reference.gmm_ubm import GmmUbm, Ubm


def _start(setting: Setting) -> Take | None:
    trials = setting.trials
    if trials is None or not setting.background:
        return None
    stored = setting.cached(("reference", source_digest("reference")), lambda: _trained(setting)).read(0)
    model = GmmUbm()
    model.ubm = Ubm(stored["weights"], stored["means"], stored["variances"])
    changes = model.ubm.changes(stored["enrolled"])

    def take(seen: Observation) -> Components:
        # A suite's trials are sorted by test utterance.
        models = trials.model[slice(*trials.test.searchsorted([seen.truth.index, seen.truth.index + 1]))]
        scores = (
            model.scores(changes[models], Audio(seen.processed, seen.rate)) if len(models) else np.empty(0)
        )
        return {SCORES: np.array(scores, np.float32)}

    return each(take)(setting)


def _trained(setting: Setting) -> Iterator[dict[str, Any]]:
    model = GmmUbm()
    model.fit(setting.background)
    enrolled, ubm = list(map(model.enroll, setting.enrolments)), model.ubm
    yield {"weights": ubm.weights, "means": ubm.means, "variances": ubm.variances, "enrolled": enrolled}


REFERENCE_EER = Measure("eer", (EER.metric,), _start)
