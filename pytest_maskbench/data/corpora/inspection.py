"""Checking audio before a run, and naming it by its content."""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pytest_maskbench.data.audio.reading import frame_span, mono_blocks, open_audio
from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.recording import Recording
from pytest_maskbench.errors import DataError
from pytest_maskbench.messages import first_few

MIN_UTTERANCE_SECONDS = 0.1
MAX_UTTERANCE_SECONDS = 600
# Framing and codecs leave the two files of a pair this far apart in length.
PAIR_SLACK_SECONDS = 0.1

# Part of every memo key. Raise it when a digest or a check changes.
_VERSION = 1
# Their decoders compute in floating point, so the samples differ between machines.
_LOSSY_CODECS = ("VORBIS", "OPUS", "MPEG")
# Dithered 16-bit silence moves one step either way.
_DITHER_RANGE = 2 / 32768


@dataclass(frozen=True)
class AudioFacts:
    """`digest` is a SHA-256 of the rate and the mono samples, whatever lossless file holds them."""

    digest: str
    seconds: float
    rate: int
    noisy_digest: str | None = None


class _Clip(NamedTuple):
    path: Path
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    is_utterance: bool = True


def inspect_recordings(recordings: Iterable[Recording], memo: Path | None) -> list[AudioFacts]:
    """The facts of each recording, or one DataError that names those that cannot be used."""
    recordings = list(recordings)
    found = _inspect(
        [
            _Clip(path, r.start, r.end, r.channel)
            for r in recordings
            for path in (r.path, r.noisy_path)
            if path
        ],
        memo,
    )
    facts, faults = [], []
    for recording in recordings:
        try:
            facts.append(_facts_of(recording, found))
        except DataError as error:
            is_segment = recording.start is not None or recording.end is not None
            faults.append(f"{recording.id}: {error}" if is_segment else str(error))
    if faults:
        listed = first_few(faults, 20, "\n  ")
        raise DataError(f"{len(faults)} of {len(recordings)} recordings cannot be used:\n  {listed}")
    return facts


def inspect_file(path: Path, memo: Path | None, channel: int | None = None) -> AudioFacts:
    """The facts of a noise recording or a room response, which may be short, long or faint."""
    clip = _Clip(Path(path), channel=channel, is_utterance=False)
    return _or_raise(_inspect([clip], memo)[clip])


def _facts_of(recording: Recording, found: dict[_Clip, AudioFacts | str]) -> AudioFacts:
    clean = _or_raise(found[_Clip(recording.path, recording.start, recording.end, recording.channel)])
    if recording.noisy_path is None:
        return clean
    noisy = _or_raise(found[_Clip(recording.noisy_path, recording.start, recording.end, recording.channel)])
    if clean.rate != noisy.rate or abs(clean.seconds - noisy.seconds) > PAIR_SLACK_SECONDS:
        a, b = (f"{round(f.seconds * f.rate)} samples at {f.rate} Hz" for f in (clean, noisy))
        raise DataError(
            f"{recording.path} has {a}, but {recording.noisy_path} has {b}. "
            f"A pair must match in rate, and in length to within {PAIR_SLACK_SECONDS} s."
        )
    return replace(clean, noisy_digest=noisy.digest)


def _or_raise(outcome: AudioFacts | str) -> AudioFacts:
    if isinstance(outcome, str):
        raise DataError(outcome)
    return outcome


def _inspect(clips: list[_Clip], memo: Path | None) -> dict[_Clip, AudioFacts | str]:
    """Each clip's facts, or what is wrong with it."""
    keys = {clip: _memo_key(clip) for clip in clips}
    known, learnt = recall(memo, filter(None, keys.values())), {}
    found: dict[_Clip, AudioFacts | str] = {}
    for clip, key in keys.items():
        try:
            found[clip] = facts = AudioFacts(*json.loads(known[key])) if key in known else _decode(clip)
        except DataError as error:
            found[clip] = str(error)
        else:
            if key and key not in known:
                learnt[key] = json.dumps(astuple(facts))
    remember(memo, learnt)
    return found


def _memo_key(clip: _Clip) -> str | None:
    try:
        stat = clip.path.stat()
    except OSError:
        return None  # decoding says what is wrong
    state = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return ascii((_VERSION, str(clip.path.absolute()), state, clip[1:]))


def _decode(clip: _Clip) -> AudioFacts:
    path = clip.path
    with open_audio(path) as sound:
        span, rate = frame_span(sound, path, clip.start, clip.end), sound.samplerate
        seconds = len(span) / rate
        if clip.is_utterance:
            _check_length(path, seconds)
        digest, low, high = hashlib.sha256(f"{rate} Hz\n".encode()), math.inf, -math.inf
        for block in mono_blocks(sound, path, span, clip.channel):
            digest.update((block + 0.0).astype("<f4", copy=False).data)  # adding zero turns -0 into 0
            low, high = min(low, float(block.min())), max(high, float(block.max()))
        if sound.subtype.startswith(_LOSSY_CODECS):
            with path.open("rb") as file:
                digest = hashlib.sha256(hashlib.file_digest(file, "sha256").digest())
            digest.update(f"{clip.start or 0.0:.6f} to {clip.end or math.inf:.6f}".encode())
            if clip.channel is not None and sound.channels > 1:
                digest.update(f" in channel {clip.channel}".encode())
    if high - low <= _DITHER_RANGE if clip.is_utterance else high == low == 0:
        raise DataError(f"{path} is silent. Remove it.")
    return AudioFacts(digest.hexdigest(), seconds, rate)


def _check_length(path: Path, seconds: float) -> None:
    if seconds < MIN_UTTERANCE_SECONDS:
        raise DataError(f"{path} is very short: {seconds:.3f} s, under {MIN_UTTERANCE_SECONDS} s. Remove it.")
    if seconds > MAX_UTTERANCE_SECONDS:
        raise DataError(
            f"{path} is too long: {seconds:.0f} s, over the limit of {MAX_UTTERANCE_SECONDS} s for an "
            "utterance. Split it, or list its utterances in a Kaldi `segments` file."
        )
