"""Background speakers as models and as test recordings, for normalising and calibrating scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from statistics import median_high
from typing import TypeVar

import numpy as np

from pytest_maskbench.arrays import Array, Bools
from pytest_maskbench.errors import SystemFailure
from pytest_maskbench.suites.roles import phrase
from pytest_maskbench.suites.suite import Suite
from pytest_maskbench.suites.utterance import Utterance, by_speaker

FEWEST_SPEAKERS = 2
MOST_SPEAKERS = 100
MOST_MODELS = 200
MOST_TESTS = 200
T = TypeVar("T")


@dataclass(frozen=True)
class Cohort:
    models: list[list[Utterance]]
    tests: list[Utterance]
    text_dependent: bool

    @classmethod
    def of(cls, suite: Suite, speech: Sequence[Utterance]) -> "Cohort":
        """By phrase where the suite is, unless the background's texts are mostly said only once."""
        if suite.settings.text_dependent and any(u.recording.text for u in speech):
            by_phrase = cls._drawn(suite, speech, text_dependent=True)
            targets, impostors = by_phrase.trials()
            if targets.any(axis=1).mean() >= 0.5 and impostors.any():
                return by_phrase
        return cls._drawn(suite, speech, text_dependent=False)

    @classmethod
    def _drawn(cls, suite: Suite, speech: Sequence[Utterance], text_dependent: bool) -> "Cohort":
        """Models are enrolled on one session, and on as many recordings as the suite's own."""
        size = median_high(map(len, suite.roles.enrolments))
        speakers = islice(by_speaker(speech).values(), MOST_SPEAKERS)
        parts = [_split(spoken, size, text_dependent) for spoken in speakers]
        models, tests = [part[0] for part in parts], [part[1] for part in parts]
        return cls(_in_turn(models, MOST_MODELS), _in_turn(tests, MOST_TESTS), text_dependent)

    @property
    def model_heads(self) -> list[Utterance]:
        """A recording of each model, which tells its speaker, session and phrase."""
        return [model[0] for model in self.models]

    def _phrases(self, utterances: Iterable[Utterance]) -> Array:
        return np.array([phrase(u.recording) if self.text_dependent else "" for u in utterances], str)

    def trials(self) -> tuple[Bools, Bools]:
        """Which of (models, tests) are targets, and which are impostors."""
        heads = self.model_heads
        same_speaker = speakers_of(heads)[:, None] == speakers_of(self.tests)
        same_phrase = self._phrases(heads)[:, None] == self._phrases(self.tests)
        unheard = np.array([[test not in model for test in self.tests] for model in map(set, self.models)])
        targets = same_speaker & same_phrase & unheard
        across = targets & (_sessions(heads)[:, None] != _sessions(self.tests))
        return across if across.any() else targets, ~same_speaker & same_phrase


def hold_out(training: Sequence[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """The speech for `fit`, and that of the other half of the speakers, for the cohort.

    The speakers of the test babble cannot help out: a model of one would match the noise itself.
    """
    # A speaker with one recording gives calibration no target trial.
    speakers = sorted(by_speaker(training).values(), key=lambda spoken: len(spoken) < 2)
    if len(speakers) <= FEWEST_SPEAKERS:
        raise SystemFailure(
            f"norm= and calibrate= need {FEWEST_SPEAKERS} training speakers whom fit() has not seen, and "
            f"fit() needs another, but the suite has {len(speakers)} in all. Give it a larger 'background:'."
        )
    count = min(MOST_SPEAKERS, -(-len(speakers) // 2))
    return list(chain(*speakers[count:])), list(chain(*speakers[:count]))


def speakers_of(utterances: Iterable[Utterance]) -> Array:
    return np.array([utterance.speaker for utterance in utterances], str)


def _sessions(utterances: Iterable[Utterance]) -> Array:
    return np.array([utterance.recording.session or "" for utterance in utterances], str)


def _split(
    spoken: Sequence[Utterance], size: int, text_dependent: bool
) -> tuple[list[list[Utterance]], list[Utterance]]:
    """One speaker's models and test recordings."""
    groups = defaultdict(list)
    for utterance in spoken:
        recording = utterance.recording
        groups[recording.session, phrase(recording) if text_dependent else ""].append(utterance)
    one_session = len({session for session, _ in groups}) == 1
    # Tests are taken from the end of a session and enrolment from its start, so that they differ.
    models = [group[: min(size, -(-len(group) // 2)) if one_session else size] for group in groups.values()]
    return models, _in_turn([group[::-1] for group in groups.values()], MOST_TESTS)


def _in_turn(groups: Iterable[Sequence[T]], most: int) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return list(islice((item for item in chain(*zip_longest(*groups)) if item is not None), most))
