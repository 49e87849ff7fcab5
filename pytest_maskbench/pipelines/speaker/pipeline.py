"""One speaker model on one condition: enrol, score every trial, and check that it repeats."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.errors import MaskbenchError, SuiteError
from pytest_maskbench.pipelines.speaker.adapter import SpeakerAdapter, adapter_for, enrolled
from pytest_maskbench.pipelines.speaker.backend import Backend
from pytest_maskbench.pipelines.speaker.background import Background, as_audio
from pytest_maskbench.pipelines.speaker.clips import Clip, Stage, clips_of, located_in
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.model import Record
from pytest_maskbench.results.part import Part
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import FEWEST_PROBES, Stimuli, spread
from pytest_maskbench.systems.instance import Instance, Once
from pytest_maskbench.systems.system import System

# Of the spread of the scores. Less than this is rounding, as on a GPU.
REPEAT_TOLERANCE = 1e-4


class SpeakerPipeline:
    def __init__(
        self, system: System, stimuli: Stimuli, *, before_enrolment: Stage = iter, before_test: Stage = iter
    ) -> None:
        self._system = system
        self._stimuli = stimuli
        self._before_enrolment, self._before_test = before_enrolment, before_test
        self._background = Background(stimuli, system.options)
        self._instance = Instance(system, self._background.for_fit)
        self._enrolling: Once[tuple[SpeakerAdapter, Backend]] = Once()
        self._probes: Floats | None = None

    def run(self, condition: Condition, progress: Progress) -> Part:
        suite = self._stimuli.suite
        probes, trials = self.probes(progress), suite.trials
        assert trials
        adapter, backend = self._prepared(progress)
        backend.prepare(condition, progress)
        order = np.argsort(trials.test, kind="stable")
        rows_of = np.split(order, np.searchsorted(trials.test[order], np.arange(1, len(suite.roles.test))))
        embedded = {u.digest for model in suite.roles.enrolments for u in model if condition.name == CLEAN}
        scores = np.empty(len(trials))
        for clip, analysis in adapter.analysed(self._before_test(self._tests(condition, rows_of, embedded))):
            progress(f"utterance {clip.number} of {len(rows_of)}")
            rows = rows_of[clip.number - 1]
            with located_in(clip):
                scores[rows] = backend.scores(trials.model[rows], analysis)
        tests = (replace(clip, role="repeat of utterance") for clip in self._tests(condition, rows_of, ()))
        clip, analysis = next(adapter.analysed(self._before_test(tests)))
        repeated = rows_of[clip.number - 1]
        with located_in(clip):
            again = backend.scores(trials.model[repeated], analysis)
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
            (adapter, backend), roles = self._prepared(progress), self._stimuli.suite.roles
            models = np.unique(spread(range(len(roles.enrolments)), FEWEST_PROBES))
            self._probes = np.full((FEWEST_PROBES, len(models)), np.nan)
            chosen = ([utterance] for utterance in spread(roles.test, FEWEST_PROBES))
            for row, clip in enumerate(clips_of("probe", chosen, self._stimuli.test_simulator)):
                with suppress(MaskbenchError):
                    ((_, analysis),) = adapter.analysed(self._before_test([replace(clip, key=None)]))
                    self._probes[row] = backend.raw_scores(models, analysis)
            # Cosines can all lie near 1, so their differences are a probe of their own.
            self._probes = np.vstack([self._probes, self._probes - self._probes.mean(axis=1, keepdims=True)])
        return self._probes

    def _tests(
        self, condition: Condition, rows_of: Sequence[Ints], embedded: Collection[str]
    ) -> Iterator[Clip]:
        """Those that some trial scores. `embedded` are the digests of those that enrolment has heard."""
        tested, simulator = self._stimuli.suite.roles.test, self._stimuli.test_simulator
        for index, samples in enumerate(self._stimuli.for_speakers(condition)):
            if len(rows_of[index]):
                utterance = tested[index]
                key = utterance.digest if utterance.digest in embedded else None
                yield Clip("utterance", index + 1, utterance, simulator, condition, samples.view, key)

    def _prepared(self, progress: Progress) -> tuple[SpeakerAdapter, Backend]:
        """Fitted and enrolled, once for all conditions."""
        return self._enrolling(partial(self._enrolled, progress))

    def _enrolled(self, progress: Progress) -> tuple[SpeakerAdapter, Backend]:
        progress("building and fitting")
        self._instance.prepare()
        stimuli, options = self._stimuli, self._system.options
        rate, enrolments = stimuli.suite.signal.rate, stimuli.suite.roles.enrolments
        adapter = adapter_for(self._instance, partial(as_audio, suite_rate=rate, rate=options.rate or rate))
        clips = self._before_enrolment(clips_of("enrolment", enrolments, stimuli.test_simulator))
        return adapter, Backend(
            adapter,
            enrolled(adapter, enrolments, clips, progress),
            stimuli,
            self._background.unseen,
            options,
            progress,
            before_enrolment=self._before_enrolment,
            before_test=self._before_test,
        )
