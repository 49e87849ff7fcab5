"""The example utterances as the page holds them: masks as bits, and audio as MP3 within a budget."""

import base64
import io
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.board.board import Board
from pytest_maskbench.results.evidence import Evidence, example_condition
from pytest_maskbench.systems.system import UNPROCESSED

# Of base64 text, as it weighs in the page.
AUDIO_BYTES = 5_000_000
_MP3_RATES = (8_000, 16_000, 24_000, 32_000, 44_100, 48_000)
_FINDINGS_HEARD_FIRST = 10
_LEVEL = 10 ** (-26 / 20)


def examples_of(board: Board, evidence: Evidence) -> dict[str, Any] | None:
    """None without the unprocessed row's examples, which hold the ideal masks and the clean speech."""
    suite, truths = board.results.suite, evidence.get(UNPROCESSED)
    systems = [name for name in _by_interest(board) if evidence.get(name)] if "mask" in board.tasks else []
    if not (truths and suite.signal and systems):
        return None
    clips = _Clips(suite.signal.rate)
    utterances = [
        {
            "seconds": len(truth.audio) / suite.signal.rate,
            "frames": truth.derived.shape[1],
            "ideal": _bits(truth.ideal),
            "clean": clips.add(truth.clean),
            "noisy": clips.add(truth.audio),
        }
        for truth in truths
    ]
    outputs = [
        {
            "system": name,
            "utterances": [
                {"mask": _bits(e.mask), "derived": _bits(e.derived), "audio": clips.add(e.audio)}
                for e in evidence[name]
            ],
        }
        for name in systems
    ]
    return {"condition": example_condition(suite), "utterances": utterances, "outputs": outputs}


def _by_interest(board: Board) -> list[str]:
    """The pairs in the first findings, and then the rest from the top of the table down."""
    flags = [finding.lead for finding in board.findings if finding.task == "mask"][:_FINDINGS_HEARD_FIRST]
    names = [name for flag in flags for name in (flag.preferred_by_a, flag.preferred_by_b)]
    return list(dict.fromkeys(names + [row.system.name for row in board.table("mask").rows]))


def _bits(mask: Array | None) -> str | None:
    return None if mask is None else base64.b64encode(np.packbits(mask.astype(bool)).tobytes()).decode()


class _Clips:
    """Encodes clips until one does not fit the budget, and no more after that."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._left = AUDIO_BYTES

    def add(self, samples: Array | None) -> str | None:
        if samples is None or self._left <= 0:
            return None
        clip = base64.b64encode(_mp3(samples, self._rate)).decode()
        self._left -= len(clip)
        return clip if self._left >= 0 else None


def _levelled(samples: Array) -> Array:
    """The louder of two clips sounds better, so all have one level, unless that would clip a peak."""
    signal = samples.astype(float)
    if not signal.any():
        return signal
    return signal * min(_LEVEL / np.sqrt(np.mean(signal**2)), 0.99 / abs(signal).max())


def _mp3(samples: Array, rate: int) -> bytes:
    """MP3 plays in every browser and, unlike Ogg, has no random serial number."""
    import soundfile
    import soxr

    playable = min((allowed for allowed in _MP3_RATES if allowed >= rate), default=_MP3_RATES[-1])
    buffer = io.BytesIO()
    soundfile.write(buffer, soxr.resample(_levelled(samples), rate, playable), playable, format="MP3")
    return buffer.getvalue()
