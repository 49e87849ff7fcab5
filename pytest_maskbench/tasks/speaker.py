"""One speaker model on one condition: enrol, score every trial, and check that it repeats."""

from functools import partial
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.errors import SuiteError, SystemFailure
from pytest_maskbench.results.model import Record
from pytest_maskbench.suites.conditions import CLEAN
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.inputs import Audio
from pytest_maskbench.systems.instance import Instance
from pytest_maskbench.systems.system import System
from pytest_maskbench.tasks.backend import Backend
from pytest_maskbench.tasks.background import Background, as_audio
from pytest_maskbench.tasks.progress import Progress
from pytest_maskbench.tasks.recogniser import Clip, located, recogniser_of

# Of the spread of the scores. Less than this is rounding, as on a GPU.
REPEAT_TOLERANCE = 1e-4


class SpeakerTask:
    def __init__(self, system: System, stimuli: Stimuli) -> None:
        self._system = system
        self._stimuli = stimuli
        self._rate = system.options.rate or stimuli.suite.signal.rate
        self._background = Background(stimuli, system.options)
        self._instance = Instance(system, self._background.for_fit)
        self._backend: Backend | None = None
        self._failure: SystemFailure | None = None

    def run(self, condition: Condition, progress: Progress) -> Record:
        suite = self._stimuli.suite
        trials = suite.trials
        if trials is None:
            raise SuiteError(f"The suite has no speaker trials: {self._stimuli.design.why_no_trials}.")
        backend = self._prepared(progress)
        backend.prepare(condition, progress)
        order = np.argsort(trials.test, kind="stable")
        rows_of = np.split(order, np.searchsorted(trials.test[order], np.arange(1, len(suite.cast.test))))
        enrolled = {utterance.digest for model in suite.cast.enrolments for utterance in model}
        scores = np.empty(len(trials))
        first: tuple[int, Ints, Clip] | None = None
        for index, samples in enumerate(self._stimuli.for_speakers(condition)):
            progress(f"utterance {index + 1} of {len(rows_of)}")
            rows, utterance, audio = rows_of[index], suite.cast.test[index], partial(self._audio, samples)
            if len(rows):
                first = first or (index, rows, Clip(audio))
                key = utterance.digest if condition.name == CLEAN and utterance.digest in enrolled else None
                with located(f"utterance {index + 1}", [utterance]):
                    scores[rows] = backend.scores(trials.model[rows], Clip(audio, key))
        assert first
        index, repeated, clip = first
        with located(f"utterance {index + 1}, run again", [suite.cast.test[index]]):
            again = backend.scores(trials.model[repeated], clip)
        return Record(
            system=self._system.name,
            condition=condition.name,
            scores=scores,
            repeatable=np.allclose(again, scores[repeated], rtol=1e-9, atol=REPEAT_TOLERANCE * scores.std()),
            note=backend.note,
        )

    def _prepared(self, progress: Progress) -> Backend:
        """Fit and enrol, once for all conditions. A failure is raised again, without another try."""
        if self._failure:
            raise self._failure
        if self._backend is None:
            try:
                self._backend = self._enrolled(progress)
            except SystemFailure as failure:
                self._failure = failure
                raise
        return self._backend

    def _enrolled(self, progress: Progress) -> Backend:
        progress("building and fitting")
        self._instance.prepare()
        recogniser = recogniser_of(self._instance)
        enrolments = self._stimuli.suite.cast.enrolments
        models: list[Any] = []
        for index, utterances in enumerate(enrolments):
            progress(f"enrolment {index + 1} of {len(enrolments)}")
            with located(f"enrolment {index + 1}", utterances):
                models.append(
                    recogniser.enroll([Clip(partial(self._clean, u), u.digest) for u in utterances])
                )
        return Backend(
            recogniser, models, self._stimuli, self._background.unseen, self._system.options, progress
        )

    def _clean(self, utterance: Utterance) -> Audio:
        return self._audio(self._stimuli.test_scene.clean(utterance))

    def _audio(self, samples: Floats) -> Audio:
        return as_audio(samples, self._stimuli.suite.signal.rate, self._rate)
