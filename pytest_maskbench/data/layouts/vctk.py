"""VCTK: a folder per speaker, and up to two microphones for each utterance."""

from pathlib import Path

from pytest_maskbench.data.delimited.text import numbered_lines
from pytest_maskbench.data.layouts.source import Source, nearby
from pytest_maskbench.data.layouts.speaker_facts import listed_facts, with_facts
from pytest_maskbench.data.recording import Recording

SHAPE = "p225/p225_001_mic1.flac"

# Version 0.80 lists speaker p225 as 225. A region may have spaces, and a comment follows it in brackets.
_SPEAKER_LINE = r"p?(?P<speaker>\S+)\s+(?P<age>\d+)\s+(?P<sex>[FM])\s+(?P<accents>\S+)(?P<region>[^(]*)"


def fits(source: Source) -> bool:
    return source.matches(2, r"([^/]+)/\1_\d+_mic[12]|(p\d{3}|s5)/\2_\d{3}")


def read(source: Source) -> list[Recording]:
    entries = source.tails(2)
    root = entries[0].path.parents[1]
    facts = listed_facts(root, "speaker-info.txt", _SPEAKER_LINE)
    transcripts = next(nearby(root, "txt"), None)
    recordings = {}
    for entry in entries:  # in order, so mic1 is the one that is kept
        speaker, utterance = entry.parts[0], entry.path.stem.lower().split("_mic")[0]
        if utterance not in recordings:
            text = _text(transcripts / speaker / f"{utterance}.txt") if transcripts else None
            recording = Recording(entry.id, entry.path, speaker, text=text)
            recordings[utterance] = with_facts(recording, facts.get(speaker.removeprefix("p"), {}))
    return list(recordings.values())


def _text(path: Path) -> str | None:
    return " ".join(line for _, line in numbered_lines(path)) if path.is_file() else None
