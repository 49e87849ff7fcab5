"""Which recordings are tested, which enrol a speaker, and which are background."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Recording, natural_key
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.schema import SuiteFile
from pytest_maskbench.suites.utterance import Utterance, by_content, by_speaker, inspected

BABBLE_SHARE = 0.3
MOST_BABBLE_SPEAKERS = 12


@dataclass(frozen=True)
class Roles:
    test: list[Utterance]
    enrolments: list[list[Utterance]]
    """One list for each model."""
    same_session: bool
    untried: frozenset[str] = frozenset()
    """The digests of test utterances that enter no trial, being too close to an enrolment."""

    @property
    def names(self) -> tuple[list[str], list[str]]:
        """Of the test recordings, and of the first recording of each enrolment."""
        return [each.recording.id for each in self.test], [model[0].recording.id for model in self.enrolments]

    @property
    def utterances(self) -> list[Utterance]:
        return [*self.test, *(utterance for model in self.enrolments for utterance in model)]

    def without(self, speakers: Collection[str]) -> "Roles":
        return replace(
            self,
            test=[utterance for utterance in self.test if utterance.speaker not in speakers],
            enrolments=[model for model in self.enrolments if model[0].speaker not in speakers],
        )


def assign_roles(recordings: Sequence[Recording], settings: SuiteFile) -> Roles:
    """Enrol on each speaker's first session and test on the others; without sessions, split."""
    groups = _one_group_a_model(recordings, settings.text_dependent)
    same_session = all(len({recording.session for recording in group}) == 1 for group in groups)
    most_enrolled, cap = settings.enrolment_utterances, settings.utterances_per_speaker

    chosen = []
    for group in groups:
        first = [recording for recording in group if recording.session == group[0].session]
        if same_session:
            chosen.append((group[:0], group[: cap and cap + most_enrolled]))
        elif len(first) < len(group) and most_enrolled:
            chosen.append((first[:most_enrolled], group[len(first) :][:cap]))
        else:
            chosen.append((group[:0], group[:cap]))
    utterances = inspected([recording for pair in chosen for part in pair for recording in part])

    test, enrolments = [], []
    for pair in chosen:
        enrolled, tested = (by_content(utterances[recording] for recording in part) for part in pair)
        if same_session:
            count = min(most_enrolled, len(tested) // 2)
            enrolled, tested = tested[:count], tested[count:][:cap]
        test += tested
        enrolments += [enrolled] if enrolled else []
    roles = Roles(by_content(test), sorted(enrolments, key=lambda model: model[0].digest), same_session)
    _refuse_copies(roles.utterances)
    return roles


def _one_group_a_model(recordings: Sequence[Recording], by_phrase: bool) -> list[list[Recording]]:
    groups = defaultdict(list)
    for recording in sorted(recordings, key=lambda r: (natural_key(r.session or ""), natural_key(r.id))):
        if by_phrase and not recording.text:
            raise SuiteError(
                f"The suite is text_dependent, but {recording.id} has no text. "
                "List the recordings in a manifest with the columns path, speaker and text."
            )
        groups[recording.speaker, phrase(recording) if by_phrase else None].append(recording)
    return list(groups.values())


def phrase(recording: Recording) -> str:
    return " ".join((recording.text or "").casefold().split())


def _refuse_copies(utterances: Sequence[Utterance]) -> None:
    first: dict[str, Utterance] = {}
    for utterance in utterances:
        original = first.setdefault(utterance.digest, utterance)
        # A paired corpus may use one clean recording with several noises.
        if original is not utterance and original.noisy_digest == utterance.noisy_digest:
            raise SuiteError(
                f"{original.recording.id} and {utterance.recording.id} hold the same audio, "
                "which would be counted twice or tested against itself. Remove one."
            )


def with_every_pair(roles: Roles, pairs: Sequence[Utterance]) -> Roles:
    """Enrolment takes no pair away from the masks' test: it only keeps it out of the trials."""
    speakers = {utterance.speaker for utterance in roles.utterances}
    test = by_content(pair for pair in pairs if pair.speaker in speakers)
    tried = {u.digest for u in roles.test} - {u.digest for model in roles.enrolments for u in model}
    return replace(roles, test=test, untried=frozenset(u.digest for u in test) - tried)


def without_false_speakers(pairs: Sequence[Utterance]) -> list[Recording]:
    """If one clean recording has two speakers, they are really something else, such as noises."""
    recordings = [pair.recording for pair in pairs]
    if len({(pair.digest, pair.speaker) for pair in pairs}) == len({pair.digest for pair in pairs}):
        return recordings
    return [replace(recording, speaker=UNKNOWN_SPEAKER, session=None) for recording in recordings]


def set_aside(roles: Roles) -> tuple[Roles, list[Utterance]]:
    """A third of the speakers become the background, if that leaves two on each side."""
    speakers = by_speaker(roles.utterances)
    enrolled = {model[0].speaker for model in roles.enrolments}
    count = max(2, len(speakers) // 3) if len(speakers) >= 4 else 0
    # Speakers who cannot be enrolled are the cheapest to spare.
    spared = sorted(speakers, key=enrolled.__contains__)[:count]
    return roles.without(spared), [utterance for speaker in spared for utterance in speakers[speaker]]


def split_background(background: Sequence[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """The speech that test noise is made from, and the rest, which systems may train on."""
    speakers = list(by_speaker(background).values())
    count = min(MOST_BABBLE_SPEAKERS, round(BABBLE_SHARE * len(speakers)))
    babble, training = (
        [u for speaker in part for u in speaker] for part in (speakers[:count], speakers[count:])
    )
    return babble, training


def refuse_overlap(tested: Sequence[Utterance], background: Sequence[Utterance]) -> None:
    in_both = {u.speaker for u in tested} & {u.speaker for u in background}
    if shared := sorted(in_both - {UNKNOWN_SPEAKER}, key=natural_key):
        raise SuiteError(
            f"These speakers are in both speech and background: {', '.join(shared[:10])}. Systems would "
            "train on voices that they are tested on. Remove them from one, or, if they are different "
            "people, give them different names."
        )
    digests = {utterance.digest: utterance for utterance in tested}
    for utterance in background:
        if utterance.digest in digests:
            raise SuiteError(
                f"{digests[utterance.digest].recording.id} in speech and {utterance.recording.id} in "
                "background hold the same audio. Systems would train on it. Remove it from one."
            )
