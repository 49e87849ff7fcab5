"""The speech of the remade studies: LibriSpeech's women, and other talkers to make noise from."""

from pathlib import Path

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.audio.reading import read_recording
from pytest_maskbench.data.corpora.librispeech import Subset, standard_subset
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.dsp.mixing import remove_rumble
from pytest_maskbench.dsp.noise import talker_stream
from pytest_maskbench.errors import DataError

BACKGROUND_TALKERS, STREAM_SECONDS = 12, 60


def women(data: Path) -> list[list[Recording]]:
    """The utterances of each female talker in test-clean."""
    found = [recordings for recordings in _by_talker(data, "test-clean") if recordings[0].sex == "female"]
    if not found:
        raise DataError(f"{data} does not say which talkers are female. Put SPEAKERS.TXT in LibriSpeech/.")
    return found


def in_turns(talkers: list[list[Recording]]) -> list[Recording]:
    """Each talker's first utterance, then each one's second, and so on."""
    return [recording for turn in zip(*talkers, strict=False) for recording in turn]


def background_streams(data: Path, rate: int) -> list[Floats]:
    return [
        talker_stream((speech_of(recording, rate) for recording in recordings), STREAM_SECONDS * rate)
        for recordings in _by_talker(data, "dev-clean")[:BACKGROUND_TALKERS]
    ]


def speech_of(recording: Recording, rate: int) -> Floats:
    return remove_rumble(read_recording(recording, rate), rate)


def seed_of(recording: Recording) -> tuple[int, ...]:
    return tuple(map(int, recording.path.stem.split("-")))


def _by_talker(data: Path, subset: Subset) -> list[list[Recording]]:
    talkers: dict[str, list[Recording]] = {}
    for recording in standard_subset(data, subset):
        talkers.setdefault(recording.speaker, []).append(recording)
    return list(talkers.values())
