"""Whether an audio file was cut short. libsndfile reads what is left of most formats without complaint."""

import re
from pathlib import Path

import soundfile

# libsndfile's log sets a size that the header promises beside the size that it found.
_SHORTFALL = re.compile(
    r"^ *(data|SSND|Data Size|riff|Riff size|RIFF|FORM) *: (\d+) \(should be (\d+)\)", re.M
)
_AUDIO_CHUNK = re.compile(r"^ *(data|SSND) *: \d+", re.M)
# A program that writes to a pipe cannot know the size, and puts about 2**31 or 2**32 in its place.
_UNKNOWN_SIZE = 0x7F00_0000
_LONGEST_OGG_PAGE = 65_307


def is_truncated(sound: soundfile.SoundFile, path: Path) -> bool:
    """Judged from the container alone. A cut FLAC or MP3 file shows only when it is decoded."""
    if sound.format == "OGG":
        return not _ends_its_ogg_stream(path)
    if sound.format == "NIST":
        with path.open("rb") as file:
            promised = re.search(rb"sample_count -i (\d+)", file.read(1024))
        return promised is not None and int(promised[1]) > sound.frames
    log = sound.extra_info
    # Writers often get the whole file's size wrong, so it counts only if long tags have filled the log.
    ignored = ("RIFF", "FORM") if _AUDIO_CHUNK.search(log) else ()
    sizes = [(promised, found) for chunk, promised, found in _SHORTFALL.findall(log) if chunk not in ignored]
    # One byte may be the padding of an odd-sized chunk, which some writers leave out.
    return any(int(found) + 1 < int(promised) < _UNKNOWN_SIZE for promised, found in sizes)


def _ends_its_ogg_stream(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2 * _LONGEST_OGG_PAGE))
        tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return False
    end_of_stream, header_size = page[5] & 4, 27 + page[26]
    return bool(end_of_stream) and len(page) >= header_size + sum(page[27:header_size])
