"""A clean file and its noisy twin. The noisy one is left as it is, and the clean one is fitted to it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.cache.store import audio_memo, source_digest
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.dsp.delay import find_delay
from pytest_maskbench.dsp.resampling import resample, to_length
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.suites.utterance import Utterance

# Speech that arrives on time with this much of the strongest arrival's amplitude is the direct sound.
DIRECT_SHARE = 0.25
# How many standard errors a fitted gain must lie from 1 to be believed.
CLEAR_GAIN = 4
BLOCK_SECONDS = 0.02
# Noise fills the pauses, which are the faintest tenth of a file.
PAUSE_PERCENTILE = 10
CLEARLY_NOISIER_DB = 2


@dataclass(frozen=True)
class Pair:
    """Aligned, and of one length."""

    clean: Floats
    noisy: Floats
    gain: np.float32
    """The clean file's gain within the noisy one."""

    @property
    def speech(self) -> Floats:
        return self.clean * self.gain

    @property
    def noise(self) -> Floats:
        return self.noisy - self.speech


def read_pair(utterance: Utterance, rate: int) -> Pair:
    clean, noisy, own_rate = _files(utterance)
    length = min(len(noisy), len(clean) + max(utterance.offset, 0))
    clean, noisy = _delayed(clean, utterance.offset, length), noisy[:length]
    gain = np.float32(_gain(clean, noisy, own_rate))
    # Outputs go through this resampler too, so a copy of the noisy file scores as the file does.
    return Pair(resample(clean, own_rate, rate), resample(noisy, own_rate, rate), gain)


def with_offsets(utterances: Sequence[Utterance]) -> list[Utterance]:
    """A pair whose own offset is lost in its noise takes the one that most others have."""
    code = source_digest("dsp", "suites")
    keys = {u: digest_of("offset", code, u.digest, u.noisy_digest) for u in utterances if u.noisy_digest}
    known = recall(audio_memo(), keys.values())
    learnt = {key: json.dumps(_offset(*_files(u))) for u, key in keys.items() if key not in known}
    remember(audio_memo(), learnt)
    known |= learnt
    found = {utterance: json.loads(known[key]) for utterance, key in keys.items()}
    counts = Counter(offset for offset in found.values() if offset is not None)
    usual = next((offset for offset, count in counts.items() if count > counts.total() / 2), 0)
    offsets = {utterance: usual if offset is None else offset for utterance, offset in found.items()}
    return [replace(utterance, offset=offsets.get(utterance, 0)) for utterance in utterances]


def look_swapped(utterances: Sequence[Utterance]) -> bool:
    """Whether most of the clean files are noisier than their twins."""
    excess = [
        _pause_level_db(clean, rate) - _pause_level_db(noisy, rate)
        for clean, noisy, rate in map(_files, utterances)
    ]
    return bool(np.median(excess) > CLEARLY_NOISIER_DB)


def _files(utterance: Utterance) -> tuple[Floats, Floats, int]:
    recording = utterance.recording
    if recording.noisy_path is None:
        raise SuiteError(f"{recording.id} has no noisy twin. Give its corpus a 'noisy:' folder.")
    (clean, rate), (noisy, _) = (
        read_audio(path, start=recording.start, end=recording.end, channel=recording.channel)
        for path in (recording.path, recording.noisy_path)
    )
    return clean, noisy, rate


def _offset(clean: Floats, noisy: Floats, rate: int) -> int | None:
    """How many samples late the noisy file is. A reflection that outdoes the direct sound is no offset."""
    delay = find_delay(clean, noisy, rate, longest_s=len(clean) / rate / 2)
    if delay is None:
        return None
    if not (lag := round(delay)):
        return 0
    # Differencing keeps rumble and the strongest harmonics from deciding the fit.
    arrivals = np.diff([_delayed(clean, shift, len(noisy)) for shift in (0, lag)]).astype(np.float64)
    on_time, strongest = np.abs(np.linalg.lstsq(arrivals.T, np.diff(noisy))[0])
    return 0 if on_time > DIRECT_SHARE * strongest else lag


def _delayed(samples: Floats, lag: int, length: int) -> Floats:
    return to_length(np.pad(samples, (lag, 0)) if lag >= 0 else samples[-lag:], length)


def _gain(clean: Floats, noisy: Floats, rate: int) -> float:
    """By least squares, but 1 where chance likeness between speech and noise explains the difference."""
    speech = clean.astype(np.float64)
    energy = speech @ speech
    if not energy:
        return 1.0
    gain = float(speech @ noisy / energy)
    error = np.linalg.norm(_block_sums(speech * (noisy - gain * speech), rate)) / energy
    return gain if abs(gain - 1) > CLEAR_GAIN * error else 1.0


def _pause_level_db(samples: Floats, rate: int) -> float:
    """Against the file's mean. Digital silence is padding or a lost packet, and is left out."""
    energies = _block_sums(np.square(samples, dtype=np.float64), rate)
    sounding = energies[energies > 0]
    return 10 * np.log10(np.percentile(sounding, PAUSE_PERCENTILE) / sounding.mean()) if len(sounding) else 0


def _block_sums(values: Floats, rate: int) -> Floats:
    return np.add.reduceat(values, np.arange(0, len(values), round(BLOCK_SECONDS * rate)))
