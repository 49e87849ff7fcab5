"""What a system does to every signal, and the scores do not show: its delay, its level and its speed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_maskbench.metrics.declaration import Direction, Metric
from pytest_maskbench.metrics.measure import Components, Measure, each
from pytest_maskbench.metrics.observation import Observation

FRAME_SECONDS = 0.02
LOUDEST_SHARE = 0.1
SILENCE_DB = -200.0


def _level_db(seen: Observation) -> float:
    """In the tenth of the frames where the speech is loudest, so that removing noise does not lower it."""
    size = round(FRAME_SECONDS * seen.rate)
    waveforms = seen.clean, seen.mixture, seen.processed
    speech, before, after = (each[: len(each) // size * size].reshape(-1, size) for each in waveforms)
    loudest = np.argsort(np.einsum("ij,ij->i", speech, speech))[-max(1, round(LOUDEST_SHARE * len(speech))) :]
    kept, given = (np.square(frames[loudest], dtype=float).sum() for frames in (after, before))
    return float(10 * np.log10(kept / given) + 20 * np.log10(seen.gain)) if kept and given else SILENCE_DB


def _take(seen: Observation) -> Components:
    return {
        "delay": seen.delay_seconds,
        "level": _level_db(seen),
        "processing": seen.processing_seconds or 0.0,
        "audio": len(seen.waveform) / seen.rate,
    }


def _summarise(taken: Sequence[Components]) -> dict[str, float]:
    processing, audio = (sum(each[name] for each in taken) for name in ("processing", "audio"))
    levels = [each["level"] for each in taken]
    # The scores see a silent output. They are blind to one that is merely faint or loud.
    sounding = [level for level in levels if level != SILENCE_DB] or [SILENCE_DB]
    return {
        "output_delay_ms": 1000 * abs(taken[0]["delay"]),
        "output_level_db": float(np.median(levels)),
        "output_level_range_db": max(sounding) - min(sounding),
    } | ({"real_time_factor": processing / audio} if processing else {})


def _metric(name: str, label: str, direction: Direction, meaning: str, **rest: Any) -> Metric:
    declared = {"role": "described", "of_system": True, "highest": None, **rest}
    return Metric(name=name, label=label, direction=direction, meaning=meaning, **declared)


_METRICS = (
    _metric(
        "output_delay_ms", "Delay", "lower", "How late or early the output is. It is aligned before scoring.",
        unit="ms", gated=True, tolerance=10,
    ),
    _metric(
        "output_level_db", "Level", "none", "Output level over input level, where the speech is loudest.",
        unit="dB", lowest=None, gated=True, tolerance=6,
    ),
    _metric(
        "output_level_range_db", "Level range", "none", "The highest level of an utterance less the lowest.",
        unit="dB", gated=True, tolerance=20,
    ),
    _metric(
        "real_time_factor", "Real-time factor", "lower",
        "Seconds of processing per second of audio. Depends on the machine.", unit="ratio", in_csv=False,
    ),
)  # fmt: skip
CONDUCT = Measure("conduct", _METRICS, each(_take), summarise=_summarise)
