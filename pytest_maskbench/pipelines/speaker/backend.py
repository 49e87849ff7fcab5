"""What `norm=` and `calibrate=` do to a speaker model's scores. They learn from background speakers only."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Floats, Ints
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.pipelines.speaker.adapter import Clip, SpeakerAdapter
from pytest_maskbench.pipelines.speaker.background import as_audio
from pytest_maskbench.pipelines.speaker.cohort import FEWEST_SPEAKERS, Cohort, speakers_of
from pytest_maskbench.pipelines.speaker.normalisation import cohort_moments, linear_calibration, normalised
from pytest_maskbench.progress import Progress
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.systems.faults import located

_CLEAN = Condition(name=CLEAN)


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
    ) -> None:
        """`unseen` is the training speech that the model was not fitted on."""
        self._speakers = len(set(speakers_of(unseen)))
        if (options.norm or options.calibrate) and self._speakers < FEWEST_SPEAKERS:
            raise SystemFailure(
                "norm= and calibrate= need two or more training speakers. Add 'background:' to the suite."
            )
        self._adapter, self._models, self._stimuli, self._options = adapter, models, stimuli, options
        self._by_model = options.norm in ("z", "h", "s", "as")
        self._by_test = options.norm in ("t", "s", "as")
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
        channel = condition if self._options.norm == "h" else _CLEAN
        if self._by_model and channel.name not in self._model_moments:
            tests = [u for u in self._cohort.tests if self._stimuli.training_simulator.can_make(u, channel)]
            scores = self._cohort_scores(self._models, tests, channel, progress)
            with located("normalisation"):
                self._model_moments[channel.name] = cohort_moments(scores, self._top)
        self._channel = channel.name

    def raw_scores(self, indices: Ints, clip: Clip) -> Floats:
        return self._adapter.scores([self._models[index] for index in indices], clip)

    def scores(self, indices: Ints, clip: Clip) -> Floats:
        rivals = self._cohort_models if self._by_test else []
        raw = self._adapter.scores([self._models[index] for index in indices] + rivals, clip)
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
        scores = self._cohort_scores(self._cohort_models, cohort.tests, _CLEAN, progress)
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
        models = []
        for index, utterances in enumerate(self._cohort.models):
            progress(f"cohort enrolment {index + 1} of {len(self._cohort.models)}")
            with located(f"cohort enrolment {index + 1}", utterances):
                models.append(self._adapter.enroll([self._clip(u, _CLEAN) for u in utterances]))
        return models

    def _cohort_scores(
        self, models: Sequence[Any], tests: Sequence[Utterance], channel: Condition, progress: Progress
    ) -> Floats:
        scores = np.empty((len(models), len(tests)))
        for index, utterance in enumerate(tests):
            progress(f"cohort utterance {index + 1} of {len(tests)}")
            with located(f"cohort utterance {index + 1}", [utterance]):
                scores[:, index] = self._adapter.scores(models, self._clip(utterance, channel))
        return scores

    def _clip(self, utterance: Utterance, channel: Condition) -> Clip:
        return Clip(partial(self._audio, utterance, channel), utterance.digest if channel == _CLEAN else None)

    def _audio(self, utterance: Utterance, channel: Condition) -> Audio:
        rate = self._stimuli.suite.signal.rate
        return as_audio(
            self._stimuli.training_simulator.heard(utterance, channel), rate, self._options.rate or rate
        )
