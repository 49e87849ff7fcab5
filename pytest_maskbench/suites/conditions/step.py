"""One thing that is done to speech: a room, a noise or a channel. A condition is a series of them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.dsp.mixing import gain_to_level

if TYPE_CHECKING:
    from pytest_maskbench.suites.conditions.simulator import Simulator
    from pytest_maskbench.suites.suite import Suite
    from pytest_maskbench.suites.utterance import Utterance


@dataclass(frozen=True)
class Signals:
    """An utterance on its way through a condition. What is heard is `speech` plus `noise`."""

    target: Floats
    """What a system should give back, before any gain."""
    gain: np.float32
    """The target's, within what is heard."""
    speech: Floats
    noise: Floats

    @classmethod
    def of(cls, clean: Floats) -> Self:
        return cls(clean, np.float32(1), clean, np.zeros_like(clean))

    @property
    def heard(self) -> Floats:
        return self.speech + self.noise

    def at_level(self, level_dbfs: float) -> Self:
        gain = np.float32(gain_to_level(self.heard, level_dbfs))
        return replace(self, gain=self.gain * gain, speech=self.speech * gain, noise=self.noise * gain)


@dataclass(frozen=True)
class Step:
    name: str
    apply: Callable[[Signals, "Utterance", "Simulator"], Signals]
    """It keeps the length and the timing. The level is set afterwards."""
    additive: bool = True
    """The target is still whole within what is heard, so that an ideal mask can pick it out."""
    changes_target: bool = False
    noise: str | None = None
    """The noise that it adds."""
    fingerprint: Callable[["Suite"], Hashable] = lambda _suite: None
    """Whatever decides its samples besides its name, the suite's settings and the suite's files."""


def channel(name: str, transmit: Callable[[Floats, int], Floats]) -> Step:
    """`transmit(samples, rate)` alters all that is heard so far. The target stays as it was."""

    def apply(signals: Signals, _utterance: "Utterance", simulator: "Simulator") -> Signals:
        received = np.asarray(transmit(signals.heard, simulator.rate), np.float32)
        return replace(signals, speech=received, noise=np.zeros_like(received))

    return Step(name, apply, additive=False)
