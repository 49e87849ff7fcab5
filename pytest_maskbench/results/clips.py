"""Audio to listen to: MP3, all at one level."""

import io

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.dsp.mixing import gain_to_level

_LEVEL_DBFS = -26
_RATES = (8_000, 16_000, 24_000, 32_000, 44_100, 48_000)


def clip_of(samples: Array, rate: int) -> Array:
    """The file's bytes. MP3 plays in every browser and, unlike Ogg, has no random serial number."""
    import soundfile
    import soxr

    playable = min((allowed for allowed in _RATES if allowed >= rate), default=_RATES[-1])
    file = io.BytesIO()
    signal = soxr.resample(_levelled(samples), rate, playable)
    soundfile.write(file, signal, playable, format="MP3", bitrate_mode="VARIABLE", compression_level=0.6)
    return np.frombuffer(file.getvalue(), np.uint8)


def _levelled(samples: Array) -> Array:
    """The louder of two clips sounds better, so all have one level, unless that would clip a peak."""
    signal = samples.astype(float)
    return signal * gain_to_level(signal, _LEVEL_DBFS) if signal.any() else signal
