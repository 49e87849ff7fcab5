"""VCTK: a folder per speaker, and up to two microphones for each utterance."""

from pathlib import Path

from pytest_maskbench.data.delimited.text import numbered_lines
from pytest_maskbench.data.layouts.sex import stated_sexes
from pytest_maskbench.data.layouts.source import Source, nearby
from pytest_maskbench.data.recording import Recording

SHAPE = "p225/p225_001_mic1.flac"


def fits(source: Source) -> bool:
    return source.matches(2, r"([^/]+)/\1_\d+_mic[12]|(p\d{3}|s5)/\2_\d{3}")


def read(source: Source) -> list[Recording]:
    entries = source.tails(2)
    root = entries[0].path.parents[1]
    # Version 0.80 lists speaker p225 as 225.
    sexes = stated_sexes(root, "speaker-info.txt", r"p?(\S+)\s+\d+\s+([FM])\s")
    transcripts = next(nearby(root, "txt"), None)
    recordings = {}
    for entry in entries:  # in order, so mic1 is the one that is kept
        speaker, utterance = entry.parts[0], entry.path.stem.lower().split("_mic")[0]
        if utterance not in recordings:
            text = _text(transcripts / speaker / f"{utterance}.txt") if transcripts else None
            sex = sexes.get(speaker.removeprefix("p"))
            recordings[utterance] = Recording(entry.id, entry.path, speaker, text=text, sex=sex)
    return list(recordings.values())


def _text(path: Path) -> str | None:
    return " ".join(line for _, line in numbered_lines(path)) if path.is_file() else None
