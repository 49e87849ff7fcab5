"""Babble, speech-shaped noise and speech-modulated noise, all made from streams of speech."""

from collections.abc import Iterable, Sequence

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.mixing import rms

ENVELOPE_SECONDS = 0.03
SPECTRUM_SECONDS = 0.064
# Keeps modulated noise from falling silent for a whole short utterance: 40 dB below its mean.
ENVELOPE_FLOOR = 0.01


def talker_stream(utterances: Iterable[Floats], max_samples: int) -> Floats:
    """One talker's utterances end to end, each at unit RMS."""
    pieces: list[Floats] = []
    for samples in utterances:
        pieces.append(samples / np.float32(rms(samples)))
        if sum(map(len, pieces)) >= max_samples:
            break
    return np.concatenate(pieces)[:max_samples]


def excerpt(stream: Floats, length: int, rng: np.random.Generator) -> Floats:
    """`length` samples from a random place, going round if the stream is shorter."""
    start = int(rng.integers(len(stream)))
    head = stream[start : start + length]
    missing = length - len(head)
    return np.concatenate([head, np.resize(stream[:missing], missing)]) if missing else head


def babble(streams: Sequence[Floats], length: int, rng: np.random.Generator, talkers: int = 12) -> Floats:
    """The sum of `talkers` streams. Where there are fewer, some speak more than once."""
    total = np.zeros(length, np.float32)
    for talker in np.resize(rng.permutation(len(streams)), talkers).tolist():
        total += excerpt(streams[talker], length, rng)
    return total


def speech_shaped(streams: Sequence[Floats], length: int, rate: int, rng: np.random.Generator) -> Floats:
    """Gaussian noise with the streams' long-term spectrum. Its end joins its start smoothly."""
    from scipy.signal import welch

    spectra = [welch(stream, rate, nperseg=round(SPECTRUM_SECONDS * rate)) for stream in streams]
    power = np.interp(
        np.fft.rfftfreq(length, 1 / rate), spectra[0][0], np.mean([power for _, power in spectra], axis=0)
    )
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * np.sqrt(power), length)
    return (noise / rms(noise)).astype(np.float32)


def envelope(stream: Floats, rate: int) -> Floats:
    """The rectified stream under a 30 ms Hann window, which keeps syllables and removes pitch."""
    from scipy.signal import oaconvolve

    smooth = oaconvolve(np.abs(stream), np.hanning(round(ENVELOPE_SECONDS * rate)), mode="same")
    return np.maximum(smooth / smooth.mean(), ENVELOPE_FLOOR).astype(np.float32)
