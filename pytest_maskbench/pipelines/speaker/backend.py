"""What `norm=` and `calibrate=` do to a speaker model's scores. They learn from background speakers only."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.pipelines.speaker.adapter import SpeakerAdapter, enrolled
from pytest_maskbench.pipelines.speaker.clips import CLEAN_CONDITION, Stage, clips_of, located_in
from pytest_maskbench.pipelines.speaker.cohort import FEWEST_SPEAKERS, Cohort, speakers_of
from pytest_maskbench.pipelines.speaker.normalisation import (
    BY_MODEL,
    BY_TEST,
    cohort_moments,
    linear_calibration,
    normalised,
)
from pytest_maskbench.progress import Progress
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.systems.faults import located


class Backend:
    """Scores a test recording against enrolled models, then normalises and calibrates the scores."""

    def __init__(
        self,
        adapter: SpeakerAdapter,
        models: list[Any],
        stimuli: Stimuli,
        unseen: Sequence[Utterance],
        options: Options,
        progress: Progress,
        *,
        before_enrolment: Stage,
        before_test: Stage,
    ) -> None:
        """`unseen` is the training speech that the model was not fitted on.

        The cohort stands in for enrolments and for tests, and so passes through what they do.
        """
        self._speakers = len(set(speakers_of(unseen)))
        if (options.norm or options.calibrate) and self._speakers < FEWEST_SPEAKERS:
            raise SystemFailure(
                "norm= and calibrate= need two or more training speakers. Add 'background:' to the suite."
            )
        self._adapter, self._models, self._stimuli, self._options = adapter, models, stimuli, options
        self._before_enrolment, self._before_test = before_enrolment, before_test
        self._by_model = options.norm in BY_MODEL
        self._by_test = options.norm in BY_TEST
        self._top = options.cohort_size if options.norm == "as" else None
        self._cohort = Cohort.of(stimuli.suite, unseen)
        self._cohort_models = self._enrol_cohort(progress) if self._by_test or options.calibrate else []
        self._model_moments: dict[str, Floats] = {}
        self._channel = CLEAN
        self._line = self._calibration(progress) if options.calibrate else (1.0, 0.0)

    @property
    def note(self) -> str:
        size, notes = len(self._cohort_models), []
        if self._top and self._top >= size:
            notes.append(f"The cohort has {size} models, so cohort_size={self._top} keeps them all.")
        if self._options.norm and self._options.calibrate and self._speakers == FEWEST_SPEAKERS:
            notes.append(
                "The cohort has only two speakers, so the calibration of normalised scores is rough."
            )
        by_phrase = self._stimuli.suite.settings.text_dependent
        if self._options.calibrate and by_phrase and not self._cohort.text_dependent:
            notes.append("The background repeats too few phrases, so calibration was fitted on free speech.")
        return " ".join(notes)

    def prepare(self, condition: Condition, progress: Progress) -> None:
        """Score the enrolled models against the cohort, in the condition itself for H-norm."""
        channel = condition if self._options.norm == "h" else CLEAN_CONDITION
        if self._by_model and channel.name not in self._model_moments:
            tests = [u for u in self._cohort.tests if self._stimuli.training_simulator.can_make(u, channel)]
            scores = self._cohort_scores(self._models, tests, channel, progress)
            with located("normalisation"):
                self._model_moments[channel.name] = cohort_moments(scores, self._top)
        self._channel = channel.name

    def raw_scores(self, indices: Ints, analysis: Any) -> Floats:
        return self._adapter.scores([self._models[index] for index in indices], analysis)

    def scores(self, indices: Ints, analysis: Any) -> Floats:
        rivals = self._cohort_models if self._by_test else []
        raw = self._adapter.scores([self._models[index] for index in indices] + rivals, analysis)
        scores, moments = raw[: len(indices)], []
        if self._by_model:
            moments.append(self._model_moments[self._channel][:, indices])
        if self._by_test:
            moments.append(cohort_moments(raw[len(indices) :], self._top))
        slope, offset = self._line
        return slope * (normalised(scores, *moments) if moments else scores) + offset

    def _calibration(self, progress: Progress) -> tuple[float, float]:
        cohort = self._cohort
        targets, impostors = cohort.trials()
        if not (targets.any() and impostors.any()):
            raise SystemFailure(
                "calibrate= needs background speakers with two or more recordings each. Add some."
            )
        scores = self._cohort_scores(self._cohort_models, cohort.tests, CLEAN_CONDITION, progress)
        with located("calibration"):
            if self._options.norm:
                scores = self._normalised_within_cohort(scores)
            return linear_calibration(scores[targets], scores[impostors])

    def _normalised_within_cohort(self, scores: Floats) -> Floats:
        """Each trial's cohort leaves out both of its speakers, as a real trial's does, if others remain."""
        model_speakers, test_speakers = speakers_of(self._cohort.model_heads), speakers_of(self._cohort.tests)
        only_two = self._speakers == FEWEST_SPEAKERS
        other_tests = (test_speakers[:, None] != test_speakers) | only_two
        other_models = test_speakers[:, None] != model_speakers
        rows = []
        for model, speaker in enumerate(model_speakers):
            moments = []
            if self._by_model:
                member = other_tests & (test_speakers != speaker)
                moments.append(cohort_moments(np.where(member, scores[model], np.nan), self._top))
            if self._by_test:
                member = other_models & ((model_speakers != speaker) | only_two)
                moments.append(cohort_moments(np.where(member, scores.T, np.nan), self._top))
            rows.append(normalised(scores[model], *moments))
        return np.array(rows)

    def _enrol_cohort(self, progress: Progress) -> list[Any]:
        clips = clips_of("cohort enrolment", self._cohort.models, self._stimuli.training_simulator)
        return enrolled(self._adapter, self._cohort.models, self._before_enrolment(clips), progress)

    def _cohort_scores(
        self, models: Sequence[Any], tests: Sequence[Utterance], channel: Condition, progress: Progress
    ) -> Floats:
        scores = np.empty((len(models), len(tests)))
        clips = clips_of("cohort utterance", ([u] for u in tests), self._stimuli.training_simulator, channel)
        for clip, analysis in self._adapter.analysed(self._before_test(clips)):
            progress(f"cohort utterance {clip.number} of {len(tests)}")
            with located_in(clip):
                scores[:, clip.number - 1] = self._adapter.scores(models, analysis)
        return scores
