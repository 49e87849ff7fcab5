"""Finding and reading audio files."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from pytest_maskbench.data.audio.truncation import is_truncated
from pytest_maskbench.data.recording import Recording, natural_key
from pytest_maskbench.errors import DataError

MAX_FILE_BYTES = 8 * 2**30
MAX_FILE_HOURS = 6
MIN_RATE, MAX_RATE = 1_000, 384_000
AUDIO_SUFFIXES = frozenset(
    {".aif", ".aifc", ".aiff", ".au", ".caf", ".flac", ".mp3", ".nist"}
    | {".oga", ".ogg", ".opus", ".rf64", ".sph", ".w64", ".wav", ".wave"}
)
UNDECODABLE_SUFFIXES = frozenset({".aac", ".m4a", ".wma"})

_ID_SUFFIXES = AUDIO_SUFFIXES | UNDECODABLE_SUFFIXES
_BLOCK_FRAMES = 2**20
_UNKNOWN_FRAMES = 2**63 - 1
# Segment times are often rounded up past the end of their file. Kaldi allows the same margin.
_OVERSHOOT_SECONDS = 0.5


def read_audio(
    path: Path,
    rate: int | None = None,
    *,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
) -> tuple[NDArray[np.float32], int]:
    """Mono samples from `start` to `end` seconds, and their rate: `rate`, or else the file's own."""
    with open_audio(path) as sound:
        samples = np.concatenate(list(mono_blocks(sound, path, frame_span(sound, path, start, end), channel)))
        own_rate = sound.samplerate
    if rate is None or rate == own_rate:
        return samples, own_rate
    return soxr.resample(samples, own_rate, rate), rate


def read_recording(recording: Recording, rate: int) -> NDArray[np.float32]:
    """The clean samples of one utterance, at `rate`."""
    return read_audio(
        recording.path, rate, start=recording.start, end=recording.end, channel=recording.channel
    )[0]


def without_suffix(name: str) -> str:
    """An id without its audio suffix, if it has one."""
    stem, dot, suffix = name.rpartition(".")
    return stem if (dot + suffix).lower() in _ID_SUFFIXES else name


def audio_files(folder: Path) -> list[Path]:
    """Every audio file in or below a folder, in natural order."""
    return [path for path in visible_files(folder) if path.suffix.lower() in AUDIO_SUFFIXES]


def visible_files(folder: Path) -> list[Path]:
    """Every file in or below a folder, but for hidden ones and what archivers leave behind."""

    def walk(parent: Path, above: frozenset[Path]) -> Iterator[Path]:
        real = parent.resolve()
        if real in above:  # a link back up the tree
            return
        for entry in sorted(os.scandir(parent), key=lambda entry: natural_key(entry.name)):
            if entry.name.startswith(".") or entry.name in ("__MACOSX", "@eaDir"):
                continue
            if entry.is_dir():
                yield from walk(parent / entry.name, above | {real})
            else:
                yield parent / entry.name

    try:
        return list(walk(Path(folder), frozenset()))
    except OSError as error:
        raise DataError(f"{error.filename} cannot be listed: {error.strerror}.") from None


@contextmanager
def open_audio(path: Path) -> Iterator[soundfile.SoundFile]:
    """Open a file whose header is sound and within the limits. Decoding errors become DataErrors too."""
    path = Path(path)
    try:
        with _open(path) as sound:
            _check_header(sound, path)
            yield sound
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    except soundfile.LibsndfileError as error:
        if _is_shortened(path):
            raise DataError(
                f"{path} is SPHERE compressed with Shorten, which cannot be decoded here. "
                "Convert it with `sph2pipe -f wav IN.sph OUT.wav`."
            ) from None
        raise DataError(
            f"{path} is truncated, damaged or not audio ({error.error_string.rstrip('.')}). "
            "Copy it again, or convert it to WAV or FLAC."
        ) from None


def frame_span(sound: soundfile.SoundFile, path: Path, start: float | None, end: float | None) -> range:
    """The frames from `start` to `end` seconds."""
    seconds = sound.frames / sound.samplerate
    start, end = start or 0.0, seconds if end is None else end
    if 0 <= start < end <= seconds + _OVERSHOOT_SECONDS:
        span = range(round(start * sound.samplerate), min(round(end * sound.samplerate), sound.frames))
        if span:
            return span
    raise DataError(
        f"{path} lasts {seconds:.2f} s, so it has no segment from {start:g} to {end:g} s. Correct the times."
    )


def mono_blocks(
    sound: soundfile.SoundFile, path: Path, span: range, channel: int | None = None
) -> Iterator[NDArray[np.float32]]:
    """Decode a span piece by piece, so that only one channel, or the mean of all, is ever held whole."""
    if channel is not None and channel >= sound.channels:
        raise DataError(f"{path} has no channel {channel}: it has {sound.channels}, counted from 0.")
    if span.start:
        sound.seek(span.start)
    # soundfile seeks after each read, and a seek disturbs the MP3 decoder.
    step = len(span) if sound.format == "MP3" else _BLOCK_FRAMES
    for first in span[::step]:
        wanted = min(step, span.stop - first)
        block = sound.read(wanted, dtype="float32")
        if len(block) < wanted:
            raise _truncated(path)
        if channel is not None and block.ndim > 1:
            block = block[:, channel]
        if not np.isfinite(block).all():
            raise DataError(f"{path} has non-finite samples (NaN or infinity). Write it again, or remove it.")
        yield block if block.ndim == 1 else block.mean(axis=1, dtype=np.float64).astype(np.float32)


def _open(path: Path) -> soundfile.SoundFile:
    size = path.stat().st_size
    if size == 0:
        raise _empty(path)
    if size > MAX_FILE_BYTES:
        raise DataError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GiB for audio. Split it.")
    if path.suffix.lower() == ".raw":
        raise DataError(f"{path} has no header to give its rate. Convert it to WAV or FLAC.")
    sound = soundfile.SoundFile(path if os.name == "nt" else os.fsencode(path))
    if sound.frames == 0 and sound.format in ("WAV", "WAVEX") and size > 4096:
        # Some streaming writers leave the size at zero; libsndfile knows only the other placeholder.
        sound.close()
        return soundfile.SoundFile(
            io.BytesIO(path.read_bytes().replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1))
        )
    return sound


def _is_shortened(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return (header := file.read(1024)).startswith(b"NIST_1A") and b"embedded-shorten" in header
    return False


def _check_header(sound: soundfile.SoundFile, path: Path) -> None:
    if is_truncated(sound, path):
        raise _truncated(path)
    if sound.frames == 0:
        raise _empty(path)
    if sound.frames == _UNKNOWN_FRAMES:
        raise DataError(f"{path} does not state its length. Encode it again to a file, not through a pipe.")
    if not MIN_RATE <= sound.samplerate <= MAX_RATE:
        raise DataError(
            f"{path} has a rate of {sound.samplerate} Hz, outside the limits of {MIN_RATE} to {MAX_RATE} Hz. "
            "Resample it."
        )
    if (hours := sound.frames / sound.samplerate / 3600) > MAX_FILE_HOURS:
        raise DataError(f"{path} lasts {hours:.1f} hours, over the limit of {MAX_FILE_HOURS}. Split it.")


def _empty(path: Path) -> DataError:
    return DataError(f"{path} is empty. Copy it again, or remove it.")


def _truncated(path: Path) -> DataError:
    return DataError(f"{path} is truncated: it ends before its audio does. Copy it again, or remove it.")
