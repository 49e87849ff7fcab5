"""VoxCeleb: a video is a session."""

from collections import defaultdict
from itertools import islice

from pytest_maskbench.data.groups import read_groups
from pytest_maskbench.data.layouts.source import Source, nearby
from pytest_maskbench.data.layouts.speaker_facts import with_facts
from pytest_maskbench.data.recording import Recording

SHAPE = "id10001/video/00001.wav"


def fits(source: Source) -> bool:
    return source.matches(3, r"id\d{5}/[^/]+/[^/]+")


def read(source: Source) -> list[Recording]:
    entries = source.tails(3)
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for name in ("vox1_meta.csv", "vox2_meta.csv"):
        for path in islice(nearby(entries[0].path.parents[2], name), 1):
            for attribute, groups in read_groups(path).items():
                for speaker, group in groups.items():
                    facts[speaker][attribute] = group
    return [with_facts(Recording(e.id, e.path, e.parts[0], e.parts[1]), facts[e.parts[0]]) for e in entries]
