"""One speaker model on one condition: enrol, score every trial, and check that it repeats."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.errors import MaskbenchError, SuiteError, SystemFailure
from pytest_maskbench.pipelines.speaker.adapter import Clip, adapter_for
from pytest_maskbench.pipelines.speaker.backend import Backend
from pytest_maskbench.pipelines.speaker.background import Background, as_audio
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.model import Record
from pytest_maskbench.results.part import Part
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import FEWEST_PROBES, Stimuli, spread
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.faults import located
from pytest_maskbench.systems.instance import Instance
from pytest_maskbench.systems.system import System

# Of the spread of the scores. Less than this is rounding, as on a GPU.
REPEAT_TOLERANCE = 1e-4


class SpeakerPipeline:
    def __init__(self, system: System, stimuli: Stimuli) -> None:
        self._system = system
        self._stimuli = stimuli
        self._rate = system.options.rate or stimuli.suite.signal.rate
        self._background = Background(stimuli, system.options)
        self._instance = Instance(system, self._background.for_fit)
        self._backend: Backend | None = None
        self._failure: SystemFailure | None = None
        self._probes: Floats | None = None

    def run(self, condition: Condition, progress: Progress) -> Part:
        suite = self._stimuli.suite
        probes, trials = self.probes(progress), suite.trials
        assert trials
        backend = self._prepared(progress)
        backend.prepare(condition, progress)
        order = np.argsort(trials.test, kind="stable")
        rows_of = np.split(order, np.searchsorted(trials.test[order], np.arange(1, len(suite.roles.test))))
        enrolled = {utterance.digest for model in suite.roles.enrolments for utterance in model}
        scores = np.empty(len(trials))
        first: tuple[int, Ints, Clip] | None = None
        for index, samples in enumerate(self._stimuli.for_speakers(condition)):
            progress(f"utterance {index + 1} of {len(rows_of)}")
            rows, utterance, audio = rows_of[index], suite.roles.test[index], partial(self._audio, samples)
            if len(rows):
                first = first or (index, rows, Clip(audio))
                key = utterance.digest if condition.name == CLEAN and utterance.digest in enrolled else None
                with located(f"utterance {index + 1}", [utterance]):
                    scores[rows] = backend.scores(trials.model[rows], Clip(audio, key))
        assert first
        index, repeated, clip = first
        with located(f"utterance {index + 1}, run again", [suite.roles.test[index]]):
            again = backend.scores(trials.model[repeated], clip)
        record = Record(
            system=self._system.name,
            condition=condition.name,
            scores=scores,
            probes=probes,
            repeatable=np.allclose(again, scores[repeated], rtol=1e-9, atol=REPEAT_TOLERANCE * scores.std()),
            note=backend.note,
        )
        return Part(record=record)

    def probes(self, progress: Progress) -> Floats:
        """The scores of a few clean utterances against a few models. A fault is left for the item to meet."""
        if self._stimuli.suite.trials is None:
            raise SuiteError(f"The suite has no speaker trials: {self._stimuli.design.why_no_trials}.")
        if self._probes is None:
            backend, roles = self._prepared(progress), self._stimuli.suite.roles
            models = np.unique(spread(range(len(roles.enrolments)), FEWEST_PROBES))
            self._probes = np.full((FEWEST_PROBES, len(models)), np.nan)
            for row, utterance in enumerate(spread(roles.test, FEWEST_PROBES)):
                with suppress(MaskbenchError):
                    self._probes[row] = backend.raw_scores(models, Clip(partial(self._clean, utterance)))
            # Cosines can all lie near 1, so their differences are a probe of their own.
            self._probes = np.vstack([self._probes, self._probes - self._probes.mean(axis=1, keepdims=True)])
        return self._probes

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
        adapter = adapter_for(self._instance)
        enrolments = self._stimuli.suite.roles.enrolments
        models: list[Any] = []
        for index, utterances in enumerate(enrolments):
            progress(f"enrolment {index + 1} of {len(enrolments)}")
            with located(f"enrolment {index + 1}", utterances):
                models.append(adapter.enroll([Clip(partial(self._clean, u), u.digest) for u in utterances]))
        return Backend(
            adapter, models, self._stimuli, self._background.unseen, self._system.options, progress
        )

    def _clean(self, utterance: Utterance) -> Audio:
        return self._audio(self._stimuli.test_simulator.clean(utterance))

    def _audio(self, samples: Floats) -> Audio:
        return as_audio(samples, self._stimuli.suite.signal.rate, self._rate)
