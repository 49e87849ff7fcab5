"""Where outputs come from: a system in this process, or a folder of files."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from pytest_maskbench.arrays import Array, as_array
from pytest_maskbench.data.audio.reading import read_audio
from pytest_maskbench.data.mask_files import MASK_SUFFIXES, read_mask
from pytest_maskbench.dsp.resampling import resampled_length
from pytest_maskbench.pipelines.enhancement.output_files import OutputFiles
from pytest_maskbench.pipelines.enhancement.presenting import Presenter, training_examples
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.instance import Instance
from pytest_maskbench.systems.system import System


@dataclass(frozen=True)
class Returned:
    """A mask or a waveform, as the system gave it."""

    values: Array
    is_mask: bool
    rate: int
    seconds: float | None = None
    """Spent in the system, where that is known."""

    @property
    def is_waveform(self) -> bool:
        return not self.is_mask and self.values.size == max(self.values.shape, default=0) > 0


class Producer(Protocol):
    def prepare(self, condition: Condition) -> None: ...
    def __call__(self, stimulus: Stimulus) -> Returned: ...


class InProcess:
    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        self._instance = Instance(system, lambda: training_examples(stimuli, presenter))
        self._presenter = presenter
        self._is_mask = system.declaration.kind != "enhancer"

    def prepare(self, condition: Condition) -> None:
        self._instance.prepare()

    def __call__(self, stimulus: Stimulus) -> Returned:
        mixture = self._presenter.for_test(stimulus)
        start = time.perf_counter()
        # A copy, since a system may write its next output into the same array.
        values = as_array(self._instance(mixture), "mask" if self._is_mask else "output").copy(order="K")
        return Returned(values, self._is_mask, self._presenter.rate, time.perf_counter() - start)


class FromFolder:
    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        (self._folder,) = system.files
        self._find = cache(OutputFiles(stimuli).find)
        self._presenter = presenter

    def prepare(self, condition: Condition) -> None:
        self._files = self._find(self._folder, condition.name)

    def __call__(self, stimulus: Stimulus) -> Returned:
        path, rate = self._files[stimulus.index], self._presenter.rate
        if path.suffix.lower() not in MASK_SUFFIXES:
            samples, rate = read_audio(path)
            return Returned(samples, False, rate)
        length = resampled_length(len(stimulus.mix.mixture), stimulus.stoi.rate, rate)
        return Returned(read_mask(path, self._presenter.grid.shape(length)), True, rate)
