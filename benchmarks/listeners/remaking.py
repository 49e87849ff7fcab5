"""Taking the package's own measures on a study's remade stimuli."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.listeners.points import Points
from pytest_maskbench.arrays import Bools, Floats
from pytest_maskbench.board.listening import Point
from pytest_maskbench.dsp.gammatone import Gammatone
from pytest_maskbench.dsp.mixing import gain_to_level, rms
from pytest_maskbench.metrics.mask.agreement import ideal_mask
from pytest_maskbench.metrics.measure import Measure, Setting
from pytest_maskbench.metrics.observation import MaskObservation, Observation, Truth
from pytest_maskbench.metrics.selection import select

LEVEL_DBFS = -26


class Heard(NamedTuple):
    """One point of a study: the listeners' score, and stimuli like those that they heard."""

    point: Point
    score: float
    outputs: list[Observation]
    masks: list[Bools] | None = None


@dataclass(frozen=True)
class Remake:
    rate: int
    heard: Callable[[Path, int], Iterator[Heard]]
    """From the data folder and a number of sentences."""
    sentences: Mapping[str, int]
    """How many each measure takes."""
    decimals: Mapping[str, int] = field(default_factory=dict)

    def measure(self, data: Path, names: Collection[str]) -> Points:
        """The mean of the first metric of each of these measures."""
        setting = Setting(self.rate, None, [], [], cached=None)
        measures = [m for m in select(None, list(names), self.rate).measures if m.name in names]
        takes = [measure.start(setting) for measure in measures]
        found = Points({}, {}, {measure.metrics[0].name: measure.metrics[0].model for measure in measures})
        for heard in self.heard(data, max(self.sentences[name] for name in names)):
            found.scores[heard.point] = heard.score
            for measure, take in zip(measures, takes, strict=True):
                name, taken = (
                    measure.metrics[0].name,
                    take(_given(measure, heard)[: self.sentences[measure.name]]),
                )
                mean = float(np.mean([components[name] for components in taken]))
                found.values.setdefault(name, {})[heard.point] = round(mean, self.decimals.get(name, 5))
            print(
                *heard.point, {name: values[heard.point] for name, values in found.values.items()}, flush=True
            )
        return found


def _given(measure: Measure, heard: Heard) -> list[Observation] | list[MaskObservation]:
    if measure.reads == "waveform":
        return heard.outputs
    pairs = enumerate(zip(heard.outputs, heard.masks, strict=True))
    return [MaskObservation(position, seen.truth.ideal, mask) for position, (seen, mask) in pairs]


def truth_of(speech: Floats, noise: Floats, text: str | None, grid: Gammatone, criterion_db: float) -> Truth:
    """With the mixture at the standard suite's level."""
    gain = np.float32(gain_to_level(speech + noise, LEVEL_DBFS))
    mixture = (speech + noise) * gain
    return Truth(
        index=0,
        speech=speech * gain,
        mixture=mixture,
        target=speech,
        target_key=hashlib.sha256(speech.tobytes()).digest(),
        text=text,
        noise=None,
        snr_db=None,
        grid=grid,
        criterion_db=criterion_db,
        energy=grid.energy(mixture),
        ideal=ideal_mask(grid.energy(speech), grid.energy(noise), criterion_db),
    )


def observed(truth: Truth, output: Floats) -> Observation:
    return Observation(truth, output * np.float32(rms(truth.mixture) / rms(output)), slice(0, len(output)))
