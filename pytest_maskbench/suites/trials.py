"""A suite's trials: every model against every test utterance, or the user's own list."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

import numpy as np

from pytest_maskbench.arrays import Bools, Ints
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.data.trials.model import SEXES, Trials
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.roles import Roles, phrase
from pytest_maskbench.suites.utterance import by_content, by_speaker, inspected

MAX_TRIALS = 50_000_000


def speaker_numbers(roles: Roles) -> dict[str, int]:
    return {speaker: number for number, speaker in enumerate(by_speaker(roles.utterances))}


def all_trials(roles: Roles, *, text_dependent: bool) -> Trials | None:
    """None where there is no target trial or no impostor."""
    if len(roles.test) * len(roles.enrolments) > MAX_TRIALS:
        raise SuiteError(
            f"{len(roles.enrolments):,} models and {len(roles.test):,} test utterances make more than "
            f"{MAX_TRIALS:,} trials. Set utterances_per_speaker, or give a list in 'trials:'."
        )
    test, model = np.indices((len(roles.test), len(roles.enrolments)), np.int32).reshape(2, -1)
    trials = _between(roles, model, test)
    if text_dependent:
        model_phrase = np.array([phrase(model[0].recording) for model in roles.enrolments], str)
        test_phrase = np.array([phrase(utterance.recording) for utterance in roles.test], str)
        right_phrase: Bools = (test_phrase[:, None] == model_phrase).ravel()
        same_speaker = trials.target
        labels = {"target": same_speaker & right_phrase, "wrong_phrase": same_speaker & ~right_phrase}
        # An impostor who says the wrong phrase is too easy to tell us anything.
        trials = trials.model_copy(update=labels).select(same_speaker | right_phrase)
    if roles.untried:
        trials = trials.select(np.array([u.digest not in roles.untried for u in roles.test])[trials.test])
    impostor = ~trials.target if trials.wrong_phrase is None else ~trials.target & ~trials.wrong_phrase
    return trials if trials.target.any() and impostor.any() else None


def _between(roles: Roles, model: Ints, test: Ints) -> Trials:
    numbers = speaker_numbers(roles)
    model_speaker = np.array([numbers[model[0].speaker] for model in roles.enrolments], np.int32)
    test_speaker = np.array([numbers[utterance.speaker] for utterance in roles.test], np.int32)
    sex = {utterance.speaker: SEXES.index(utterance.recording.sex) for utterance in roles.utterances}
    return Trials(
        model=model,
        test=test,
        target=model_speaker[model] == test_speaker[test],
        model_speaker=model_speaker,
        test_speaker=test_speaker,
        speaker_sex=np.array([sex[speaker] for speaker in numbers], np.int8),
        same_session=roles.same_session,
    )


def listed_trials(recordings: Sequence[Recording], path: Path, columns: str | None) -> tuple[Roles, Trials]:
    """A key's trials. An enrolment id names a recording, or a speaker: their untested sessions."""
    from pytest_maskbench.data.trials.files import read_key

    key = read_key(path, columns)
    known = _Names(recordings, path)
    tested = [known.recording(str(name)) for name in key.test_ids]
    in_tests = set(tested)
    enrolled = [known.enrolment(str(name), in_tests) for name in key.enrol_ids]
    utterances = inspected(list(dict.fromkeys(chain(tested, *enrolled))))

    tests = [utterances[recording] for recording in tested]
    models = [by_content(utterances[recording] for recording in model) for model in enrolled]
    test_order = np.argsort([utterance.digest for utterance in tests], kind="stable")
    model_order = np.argsort([model[0].digest for model in models], kind="stable")
    targets = [
        (models[m], tests[t]) for m, t in zip(key.enrol[key.target], key.test[key.target], strict=True)
    ]
    for enrolment, utterance in targets:
        if any(utterance.digest == other.digest for other in enrolment):
            raise SuiteError(
                f"{path} tests {utterance.recording.id} against its own audio. Remove that trial."
            )
    same_session = any(
        u.recording.session == other.recording.session for model, u in targets for other in model
    )
    roles = Roles([tests[i] for i in test_order], [models[i] for i in model_order], same_session)

    model = np.argsort(model_order).astype(np.int32)[key.enrol]
    test = np.argsort(test_order).astype(np.int32)[key.test]
    order = np.lexsort((model, test))
    trials = _between(roles, model[order], test[order])
    for wrong in order[trials.target != key.target[order]][:1]:
        raise SuiteError(
            f"{path} calls {key.enrol_ids[key.enrol[wrong]]} and {key.test_ids[key.test[wrong]]} "
            f"{'one speaker' if key.target[wrong] else 'different speakers'}, but the corpus does not."
        )
    return roles, trials


class _Names:
    """Finds recordings as trial lists name them: by id, with any extension or none, or by file stem."""

    def __init__(self, recordings: Sequence[Recording], key: Path) -> None:
        self._key = key
        self._by_name: dict[str, set[Recording]] = defaultdict(set)
        self._by_speaker = defaultdict(list)
        for recording in recordings:
            for name in (recording.id, _bare(recording.id), _bare(recording.id).rpartition("/")[2]):
                self._by_name[name].add(recording)
            self._by_speaker[recording.speaker].append(recording)

    def recording(self, name: str) -> Recording:
        found = self._by_name.get(name) or self._by_name.get(_bare(name), set())
        if len(found) != 1:
            problem = f"could be any of {len(found)} recordings" if found else "is not in the corpus"
            raise SuiteError(f"{self._key} names {name}, which {problem}. Use its path inside the corpus.")
        return next(iter(found))

    def enrolment(self, name: str, tested: set[Recording]) -> list[Recording]:
        if name not in self._by_speaker:
            return [self.recording(name)]
        untested = [recording for recording in self._by_speaker[name] if recording not in tested]
        if not untested:
            raise SuiteError(f"{self._key} tests every recording of {name}, which leaves none to enrol on.")
        sessions = {recording.session for recording in self._by_speaker[name] if recording in tested}
        return [recording for recording in untested if recording.session not in sessions] or untested


def _bare(name: str) -> str:
    name = name.replace("\\", "/")
    return name.removesuffix(PurePosixPath(name).suffix)
