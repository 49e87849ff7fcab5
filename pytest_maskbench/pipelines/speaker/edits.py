"""Noticing that a speaker model's `score` has edited what it was given."""

import pickle
import sys
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_maskbench.dsp.audio import Audio

# Deep enough for a list of objects that hold arrays, but not for a whole network that a model refers to.
MODEL_DEPTH = 3


class LentAudio:
    """One `Audio` for several calls, which can be put back as it was."""

    def __init__(self, audio: Audio) -> None:
        self.audio = audio
        self._samples, self._rate = audio.samples.copy(), audio.rate
        # Comparing with a bytearray is one memcmp, several times faster than comparing arrays.
        self._bytes = bytearray(self._samples.data)
        self._lent = audio.samples

    @property
    def edited(self) -> bool:
        given, lent, original = vars(self.audio), self._lent, self._samples
        return not (
            given.get("samples") is lent
            and given.get("rate") == self._rate
            and (lent.shape, lent.dtype) == (original.shape, original.dtype)
            and self._bytes == lent.data
        )

    def restore(self, *, new_object: bool) -> None:
        """Into a new array, since features that the system has kept may be a view of the old one."""
        fresh = Audio(self._samples.copy(), self._rate)
        self._lent = fresh.samples
        if new_object:
            self.audio = fresh
        else:
            self.audio.__dict__ = vars(fresh)


def checksums(model: Any, depth: int = MODEL_DEPTH) -> Iterator[int]:
    """Of the numbers, arrays and tensors in an enrolled model."""
    torch = sys.modules.get("torch")
    if torch and isinstance(model, torch.Tensor):
        yield zlib.crc32(pickle.dumps(model.detach()))
    elif isinstance(model, int | float | np.ndarray | np.generic):
        yield zlib.crc32(np.asarray(model).tobytes())
    elif depth:
        members = model if isinstance(model, list | tuple | dict) else getattr(model, "__dict__", ())
        for member in members.values() if isinstance(members, dict) else members:
            yield from checksums(member, depth - 1)
