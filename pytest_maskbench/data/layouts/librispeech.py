"""LibriSpeech: a chapter is a session."""

import re
from dataclasses import replace

from pytest_maskbench.data.delimited.text import read_keyed_lines
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.layouts.speaker_facts import listed_facts, with_facts
from pytest_maskbench.data.recording import Recording

SHAPE = "speaker/chapter/speaker-chapter-0001.flac"

_UTTERANCE = re.compile(r"([a-z]+-)?(?P<chapter>\d+-\d+)-\d{4}")
_SPEAKER_LINE = r"(?P<speaker>\d+)\s*\|\s*(?P<sex>[FM])\s*\|(?P<subset>[^|]*)"


def fits(source: Source) -> bool:
    return source.matches(3, r"(\d+)/(\d+)/\1[-_]\2[-_][\d_]+")


def with_reader_as_speaker(recording: Recording) -> Recording:
    """Kaldi's recipe, and those that follow it, call each of a reader's chapters a speaker."""
    for name in (recording.path.stem, recording.id):
        if (match := _UTTERANCE.fullmatch(name)) and recording.speaker.endswith(match["chapter"]):
            reader, _, chapter = recording.speaker.rpartition("-")
            return replace(recording, speaker=reader, session=chapter)
    return recording


def read(source: Source) -> list[Recording]:
    entries = source.tails(3)
    facts = listed_facts(entries[0].path.parents[2], "SPEAKERS.TXT", _SPEAKER_LINE)
    texts: dict[str, str] = {}
    for chapter in {entry.path.parent for entry in entries}:
        transcript = chapter / f"{chapter.parent.name}-{chapter.name}.trans.txt"
        if transcript.is_file():
            texts |= {name: text for name, (_, text) in read_keyed_lines(transcript).items()}
    return [
        with_facts(
            Recording(e.id, e.path, e.parts[0], e.parts[1], texts.get(e.path.stem)), facts.get(e.parts[0], {})
        )
        for e in entries
    ]
