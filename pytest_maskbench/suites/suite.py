"""A suite, loaded and checked: its speech, conditions, trials and fingerprint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pytest_maskbench.data.cache.store import downloads_folder
from pytest_maskbench.data.corpora.corpus import read_corpus
from pytest_maskbench.data.corpora.librispeech import fetch_librispeech, standard_subset
from pytest_maskbench.data.files import digest_of, integers_digest
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Recording
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.suites.conditions.naming import conditions_of, names_built_in_noise, steps_in
from pytest_maskbench.suites.conditions.pairs import with_offsets
from pytest_maskbench.suites.conditions.recorded_noise import seconds_without_repeat
from pytest_maskbench.suites.conditions.room import REVERB
from pytest_maskbench.suites.conditions.sound_files import SoundFile, room_responses, sound_files
from pytest_maskbench.suites.design import Condition, Signal
from pytest_maskbench.suites.roles import (
    Roles,
    assign_roles,
    refuse_overlap,
    set_aside,
    split_background,
    with_every_pair,
    without_false_speakers,
)
from pytest_maskbench.suites.schema import Corpus, SuiteFile, read_suite_file
from pytest_maskbench.suites.trials import all_trials, listed_trials, speaker_numbers
from pytest_maskbench.suites.utterance import Utterance, by_speaker, inspected

# Raise this with any change to the samples that a system receives; golden tests hold it.
STIMULUS_VERSION = 1
LIBRISPEECH_SUITES = {"librispeech": "806d3d0c12a6d103", "librispeech-rooms": "2b5918473eeb2f37"}
BUILT_IN = {
    "demo": "synthetic speech that comes with the package; illustrative only",
    "librispeech": "LibriSpeech test-clean, with dev-clean as background; downloads 685 MB once",
    "librispeech-rooms": "the same speech: clean, in rooms, by telephone and clipped",
}


@dataclass(frozen=True)
class Suite:
    name: str
    settings: SuiteFile
    built_in: str | None
    corpus: list[Recording]
    """All of `speech`, tested or not."""
    roles: Roles
    trials: Trials | None
    babble: list[Utterance]
    """The speech that test noise is made from. No system receives it on its own."""
    training: list[Utterance]
    conditions: dict[Task, list[Condition]]
    noises: dict[str, list[SoundFile]]
    rooms: list[SoundFile]
    not_rooms: list[Path]
    """Files in the folders of `rooms` that are no room responses."""

    @property
    def paired(self) -> bool:
        return self.settings.speech.noisy is not None

    @property
    def as_recorded(self) -> bool:
        """Someone else's test set, whose `clean` and `paired` recordings get no filter and no levelling."""
        return self.paired or self.settings.trials is not None

    @cached_property
    def longest_seconds(self) -> float:
        """Of the utterances that are put into conditions."""
        return max((utterance.seconds for utterance in (*self.roles.test, *self.training)), default=0)

    @cached_property
    def signal(self) -> Signal:
        settings = self.settings
        return Signal(
            rate=settings.rate,
            level_dbfs=settings.level_dbfs,
            criterion_db=settings.criterion_db,
            channels=settings.grid.channels,
            low=settings.grid.low,
            high=settings.high,
        )

    @cached_property
    def grid(self) -> Gammatone:
        signal = self.signal
        return Gammatone(channels=signal.channels, rate=signal.rate, low=signal.low, high=signal.high)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that determines the stimuli and the trials: content, never names or paths."""
        numbers = speaker_numbers(self.roles)
        trials = self.trials
        columns = (trials.model, trials.test, trials.target) if trials else ()
        offsets = [utterance.offset for utterance in (*self.roles.test, *self.training)]
        return digest_of(
            STIMULUS_VERSION,
            self.settings.seed,
            sorted(self.signal.model_dump().items()),
            [sorted(map(self._identity, conditions)) for conditions in self.conditions.values()],
            [(numbers[u.speaker], u.digest, u.noisy_digest) for u in self.roles.test],
            [(numbers[model[0].speaker], _digests(model)) for model in self.roles.enrolments],
            [integers_digest(column) for column in columns],
            [list(map(_digests, by_speaker(part).values())) for part in (self.babble, self.training)],
            sorted((name, [file.digest for file in files]) for name, files in self.noises.items()),
            [file.digest for file in self.rooms],
            *([("as recorded", offsets)] if self.as_recorded else []),
            *([[u.recording.text for u in self.roles.test]] if self.settings.speech.text else []),
        )[:16]

    def _identity(self, condition: Condition) -> str:
        details = (step.fingerprint(self) for step in condition.steps)
        return " ".join([condition.name, *(repr(detail) for detail in details if detail is not None)])


def _digests(utterances: Sequence[Utterance]) -> list[tuple[str, str | None]]:
    return [(utterance.digest, utterance.noisy_digest) for utterance in utterances]


def load_suite(name_or_path: str, data: Path | None = None) -> Suite:
    """A built-in suite by name, or a user's by path. `data` holds LibriSpeech/, to save the download."""
    built_in = name_or_path if name_or_path in BUILT_IN else None
    path = Path(__file__).with_name(f"{built_in}.yaml") if built_in else Path(name_or_path).expanduser()
    if path.is_dir():
        raise SuiteError(
            f"{path} is a folder. A suite is a YAML file, such as one line: 'speech: {path.name}'."
        )
    if not path.is_file():
        raise SuiteError(
            f"The suite {name_or_path!r} is neither a YAML file nor built in. "
            + suggestion(name_or_path, BUILT_IN)
        )
    settings = read_suite_file(path)
    named = settings.model_copy(update={"name": settings.name or path.stem})
    return make_suite(named, path.parent, built_in=built_in, data=data)


def make_suite(
    settings: SuiteFile, folder: Path, *, built_in: str | None = None, data: Path | None = None
) -> Suite:
    """The suite that these settings describe, with their paths taken from `folder`."""

    def locate(location: str) -> Path:
        return folder / Path(location).expanduser()

    def read(corpus: Corpus) -> list[Recording]:
        if built_in in LIBRISPEECH_SUITES:
            root = data or fetch_librispeech(downloads_folder())
            return standard_subset(root, corpus.path)  # type: ignore[arg-type]
        noisy = locate(corpus.noisy) if corpus.noisy else None
        text = locate(corpus.text) if corpus.text else None
        return read_corpus(locate(corpus.path), corpus.layout, noisy=noisy, text=text)

    corpus = read(settings.speech)
    if corpus[0].noisy_path and not settings.speech.noisy:  # a manifest that names the noisy files itself
        speech = settings.speech.model_copy(update={"noisy": settings.speech.path, "layout": "manifest"})
        settings = settings.model_copy(update={"speech": speech})
    if settings.speech.noisy and not settings.speech.layout:
        corpus = without_false_speakers(list(inspected(corpus).values()))
    background = list(inspected(read(settings.background)).values()) if settings.background else []
    roles, trials, background = _cast(settings, corpus, background, locate)
    refuse_overlap(roles.utterances, background)
    babble, training = split_background(background)
    if settings.speech.noisy:
        roles, training = replace(roles, test=with_offsets(roles.test)), with_offsets(training)
    conditions = conditions_of(settings, has_babble=bool(babble))
    steps, room_paths = steps_in(conditions), list(map(locate, settings.rooms))
    rooms, not_rooms = room_responses(room_paths) if REVERB in steps else (sound_files(room_paths), [])
    noises = {noise.name: sound_files([locate(noise.path)]) for noise in settings.noises or () if noise.path}
    for name in sorted(noises.keys() & {step.noise for step in steps}):
        _refuse_short_noise(name, noises[name], roles.test)
    return Suite(
        name=settings.name or locate(settings.speech.noisy or settings.speech.path).resolve().name,
        settings=settings,
        built_in=built_in,
        corpus=corpus,
        roles=roles,
        trials=trials,
        babble=babble,
        training=training,
        conditions=conditions,
        noises=noises,
        rooms=rooms,
        not_rooms=not_rooms,
    )


def _cast(
    settings: SuiteFile, speech: list[Recording], background: list[Utterance], locate: Callable[[str], Path]
) -> tuple[Roles, Trials | None, list[Utterance]]:
    anonymous = UNKNOWN_SPEAKER in {each.speaker for part in (speech, background) for each in part}
    if anonymous and (settings.trials or not settings.speech.noisy):
        raise SuiteError(
            "Speaker trials need to know who speaks, and the names of the paired files do not show it. "
            "Give that corpus a 'layout:'."
        )
    if settings.trials:
        roles, listed = listed_trials(speech, locate(settings.trials), settings.trial_columns)
        if not settings.background:
            speakers = speaker_numbers(roles)
            background = list(inspected([r for r in speech if r.speaker not in speakers]).values())
        return roles, listed, background

    paired = settings.speech.noisy is not None
    asks_for_enrolment = settings.background or "enrolment_utterances" in settings.model_fields_set
    if paired and (anonymous or not asks_for_enrolment):
        settings = settings.model_copy(update={"enrolment_utterances": 0})
    roles = assign_roles(speech, settings)
    if not settings.background and (not paired or roles.enrolments or names_built_in_noise(settings)):
        roles, background = set_aside(roles)
    if paired:
        pairs = roles.test if settings.utterances_per_speaker else list(inspected(speech).values())
        roles = with_every_pair(roles, pairs)
    return roles, all_trials(roles, text_dependent=settings.text_dependent), background


def _refuse_short_noise(name: str, files: Sequence[SoundFile], tested: Sequence[Utterance]) -> None:
    longest, seconds = max(tested, key=lambda utterance: utterance.seconds), seconds_without_repeat(files)
    if longest.seconds > seconds:
        raise SuiteError(
            f"The noise {name} would repeat under {longest.recording.id}, which lasts "
            f"{longest.seconds:.1f} s. Half of each recording is kept for training, which leaves "
            f"{seconds:.1f} s. Give it {int(2 * longest.seconds) + 1} s or more, in one file or in a folder."
        )
