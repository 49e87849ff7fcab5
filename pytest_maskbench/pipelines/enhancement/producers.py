"""Where outputs come from: a system in this process, or a folder of files."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Protocol

from pytest_maskbench.arrays import Array, as_array
from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.data.mask_files import MASK_SUFFIXES, read_mask
from pytest_maskbench.dsp.resampling import resampled_length
from pytest_maskbench.pipelines.enhancement.output_files import OutputFiles
from pytest_maskbench.pipelines.enhancement.presenting import Presenter, training_examples
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.inputs import Mixture
from pytest_maskbench.systems.instance import Instance
from pytest_maskbench.systems.system import System


@dataclass(frozen=True)
class Returned:
    """A mask or a waveform, as the system gave it."""

    values: Any
    is_mask: bool
    rate: int
    seconds: float | None = None
    """Spent in the system, where that is known."""

    @cached_property
    def array(self) -> Array:
        """A copy, since a system may write its next output into the same array."""
        return as_array(self.values, "mask" if self.is_mask else "output").copy(order="K")

    @property
    def is_waveform(self) -> bool:
        return not self.is_mask and self.array.size == max(self.array.shape, default=0) > 0


class Producer(Protocol):
    def prepare(self, condition: Condition) -> None: ...
    def __call__(self, batch: Sequence[Stimulus]) -> list[Returned]: ...


class InProcess:
    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        self.instance = Instance(system, lambda: training_examples(stimuli, presenter))
        self._presenter = presenter
        self._is_mask = system.declaration.kind != "enhancer"

    def prepare(self, condition: Condition) -> None:
        self.instance.prepare()

    def __call__(self, batch: Sequence[Stimulus]) -> list[Returned]:
        return self.of(list(map(self._presenter.for_test, batch)))

    def of(self, mixtures: list[Mixture]) -> list[Returned]:
        start = time.perf_counter()
        outputs = self.instance.each(mixtures)
        if outputs and getattr(outputs[0], "is_cuda", False):
            outputs[-1].cpu()  # A GPU has not finished until its result is asked for.
        seconds = (time.perf_counter() - start) / len(mixtures)
        return [Returned(values, self._is_mask, self._presenter.rate, seconds) for values in outputs]


class FromFolder:
    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        (self._folder,) = system.files
        self._find = cache(OutputFiles(stimuli).find)
        self._presenter = presenter

    def prepare(self, condition: Condition) -> None:
        self._files = self._find(self._folder, condition.name)

    def __call__(self, batch: Sequence[Stimulus]) -> list[Returned]:
        return list(map(self._read, batch))

    def _read(self, stimulus: Stimulus) -> Returned:
        path, rate = self._files[stimulus.index], self._presenter.rate
        if path.suffix.lower() not in MASK_SUFFIXES:
            samples, rate = read_audio(path)
            return Returned(samples, False, rate)
        length = resampled_length(len(stimulus.mix.mixture), stimulus.truth.grid.rate, rate)
        return Returned(read_mask(path, self._presenter.grid.shape(length)), True, rate)
