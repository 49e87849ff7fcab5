"""VoiceBank-DEMAND: one folder in which names begin with the speaker."""

import re

from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.recording import Recording

SHAPE = "speaker_001.wav"


def fits(source: Source) -> bool:
    return source.matches(1, r"[^-_]+[-_].+")


def read(source: Source) -> list[Recording]:
    return [Recording(entry.id, entry.path, re.split("[-_]", entry.id)[0]) for entry in source.tails(1)]
