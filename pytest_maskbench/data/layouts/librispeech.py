"""LibriSpeech: a chapter is a session."""

from pytest_maskbench.data.delimited.text import read_keyed_lines
from pytest_maskbench.data.layouts.sex import stated_sexes
from pytest_maskbench.data.layouts.source import Source
from pytest_maskbench.data.recording import Recording

SHAPE = "speaker/chapter/speaker-chapter-0001.flac"


def fits(source: Source) -> bool:
    return source.matches(3, r"(\d+)/(\d+)/\1[-_]\2[-_][\d_]+")


def read(source: Source) -> list[Recording]:
    entries = source.tails(3)
    sexes = stated_sexes(entries[0].path.parents[2], "SPEAKERS.TXT", r"(\d+)\s*\|\s*([FM])\s*\|")
    texts: dict[str, str] = {}
    for chapter in {entry.path.parent for entry in entries}:
        transcript = chapter / f"{chapter.parent.name}-{chapter.name}.trans.txt"
        if transcript.is_file():
            texts |= {name: text for name, (_, text) in read_keyed_lines(transcript).items()}
    return [
        Recording(e.id, e.path, e.parts[0], e.parts[1], texts.get(e.path.stem), sexes.get(e.parts[0]))
        for e in entries
    ]
