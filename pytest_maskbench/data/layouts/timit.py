"""TIMIT: dialect folders hold the speakers, whose names begin with their sex."""

from pytest_maskbench.data.delimited.text import numbered_lines
from pytest_maskbench.data.layouts.source import AudioFile, Source
from pytest_maskbench.data.layouts.speaker_facts import SEXES
from pytest_maskbench.data.recording import Recording

SHAPE = "DR1/FCJF0/SI1027.WAV"

_IN_DIALECTS = r"dr\d/[^/]+/[^/]+"
_SPEAKER_AND_SENTENCE = r"[fm]\w{4}/s[aix]\d+(\.wav|_\w*)?"


def fits(source: Source) -> bool:
    return source.matches(3, _IN_DIALECTS) or source.matches(2, _SPEAKER_AND_SENTENCE)


def read(source: Source) -> list[Recording]:
    recordings = {}
    for entry in source.tails(3 if source.matches(3, _IN_DIALECTS) else 2):
        speaker, name = entry.parts[-2:]
        # A converted copy, such as SA1.WAV.wav, sorts after its original.
        utterance = speaker, name.lower().split(".")[0]
        if utterance not in recordings:
            sex = SEXES.get(speaker[0].lower())
            recordings[utterance] = Recording(entry.id, entry.path, speaker, text=_text(entry), sex=sex)
    return list(recordings.values())


def _text(entry: AudioFile) -> str | None:
    for suffix in (".TXT", ".txt"):
        if (path := entry.path.with_name(entry.path.name.split(".")[0] + suffix)).is_file():
            # The sentence follows its first and last sample.
            return " ".join(word for _, line in numbered_lines(path) for word in line.split()[2:])
    return None
