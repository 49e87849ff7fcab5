"""Signs that what a layout took for speakers is something else, such as subsets or sessions."""

import re

from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER, Recording
from pytest_maskbench.messages import first_few

_NOT_A_SPEAKER = re.compile(
    r"(?<![a-z])(train(ing)?|test(ing)?|dev(el|elopment)?|eval(uation)?|valid(ation)?|val(?![a-z])"
    r"|enroll?(ment)?|background|clean|noisy|noise|wavs?|flac|audio|recordings?|utt(erance)?|file"
    r"|session|subset|split|fold|part|batch)(set)?(?![a-z])|^((fe)?males?|(wo)?men|dr\d|cv|tr|tt)$",
    re.IGNORECASE,
)
# What the files of a paired corpus are often grouped by.
_CONDITION = re.compile(
    r"(?<![a-z])(snr|sn|db|mix(ed|ture)?|target|ref|sample|clip|seg(ment)?|sent(ence)?|fileid|book|scene"
    r"|cond(ition)?|room|rir|rt|reverb|babble|ssn|white|pink|caf(e|eteria)|car|bus|street|traffic|office"
    r"|kitchen|living|factory|restaurant|station|airport|music)(?![a-z])",
    re.IGNORECASE,
)
# File names that give the speaker: LibriSpeech, VCTK, spoken digits and Speech Commands.
_SPEAKER_IN_NAME = re.compile(
    r"(\d+)-\d+-\d{4}|(p\d{3})_\d{3}(?:_mic\d)?|\d_([a-z]+)_\d+|([0-9a-f]{8})_nohash_\d+", re.IGNORECASE
)


def doubt(source: Source, recordings: list[Recording], *, one_will_do: bool = False) -> str | None:
    """Why these speakers are doubtful, for a layout that only the depth of the folders suggests."""
    speakers = list(dict.fromkeys(recording.speaker for recording in recordings))
    if len(speakers) == 1 and not one_will_do:
        return f"{speakers[0]} would be the only speaker"
    odd = [speaker for speaker in speakers if _NOT_A_SPEAKER.search(speaker)]
    if odd and not _are_numbered_talkers(odd):
        return f"{first_few(odd)} would be taken for speakers"
    if re.fullmatch(r"id\d{5}", source.path.name):
        return f"{source.path.name} looks like the folder of one speaker"
    if reason := contradiction(recordings):
        return reason
    if "/" not in recordings[0].id and not all(re.fullmatch(r"[a-z]+\d+", name, re.I) for name in speakers):
        return f"nothing shows that {first_few(speakers)} are speakers"
    if _sessions_look_like_speakers(recordings, len(speakers)):
        return f"{first_few(speakers)} may be groups whose folders are the speakers"
    return None


def contradiction(recordings: list[Recording]) -> str | None:
    """What shows that these speakers are not people, even where a corpus states them."""
    speakers = list(dict.fromkeys(recording.speaker for recording in recordings))
    if speakers != [UNKNOWN_SPEAKER] and _file_names_disagree(recordings):
        return f"the file names give other speakers than {first_few(speakers)}"
    if len(recordings) > 1 and all(recording.speaker == recording.id for recording in recordings):
        return "each utterance is its own speaker, so one person could be in both training and test"
    return None


def doubtful_in_pairs(source: Source, recordings: list[Recording]) -> bool:
    """A paired corpus can do without speakers, so less is needed to doubt them."""
    speakers = {recording.speaker for recording in recordings}
    in_file_names = "/" not in recordings[0].id
    return (
        doubt(source, recordings, one_will_do=in_file_names) is not None
        or any(map(_CONDITION.search, speakers))
        or (in_file_names and len(speakers) == len(recordings))
    )


def _are_numbered_talkers(names: list[str]) -> bool:
    """Such as test01 to test12, which are too many to be subsets."""
    return len(names) > 3 and all(
        re.fullmatch(r"(train|test|dev|eval|background)\D*\d+", n, re.I) for n in names
    )


def _file_names_disagree(recordings: list[Recording]) -> bool:
    matches = [(r.speaker, match) for r in recordings if (match := _SPEAKER_IN_NAME.fullmatch(r.path.stem))]
    if 2 * len(matches) <= len(recordings):
        return False
    pairs = {(speaker, "".join(match.groups(""))) for speaker, match in matches}
    return any(len(set(side)) != len(pairs) for side in zip(*pairs, strict=True))


def _sessions_look_like_speakers(recordings: list[Recording], speakers: int) -> bool:
    sessions = {(r.speaker, r.session) for r in recordings if r.session}
    names = {session for _, session in sessions}
    if all(re.match(r"sess|day|take|visit|chap|\d{4}-\d\d-\d\d", name, re.IGNORECASE) for name in names):
        return False
    if all(session and session.startswith(speaker) for speaker, session in sessions):
        return False
    if all(re.match(r"sp(ea)?k|talker|subj|p\d{3}$|id\d{5}$", name, re.IGNORECASE) for name in names):
        return True
    # Corpora have few subsets of many speakers, and many speakers of few sessions.
    return len(names) == len(sessions) > speakers * speakers
