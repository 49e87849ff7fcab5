"""Where outputs come from: a system in this process, a folder of files, or no processing at all."""

import time
from typing import Protocol

import numpy as np

from pytest_maskbench.data.audio import read_audio
from pytest_maskbench.data.mask_files import MASK_SUFFIXES, read_mask
from pytest_maskbench.dsp.resampling import resampled_length
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.instance import Instance
from pytest_maskbench.systems.system import System
from pytest_maskbench.tasks.mixtures import Presenter, training_examples
from pytest_maskbench.tasks.output_files import OutputFiles
from pytest_maskbench.tasks.outputs import Output, Outputs


class Producer(Protocol):
    seconds: float | None
    """Spent in the system since `prepare`; None where that is unknown."""

    def prepare(self, condition: Condition) -> None: ...
    def __call__(self, stimulus: Stimulus, outputs: Outputs) -> Output: ...


class Unprocessed:
    seconds: float | None = None

    def prepare(self, condition: Condition) -> None:
        pass

    def __call__(self, stimulus: Stimulus, outputs: Outputs) -> Output:
        return Output(stimulus.mix.mixture, stimulus.stoi.rate, np.ones_like(stimulus.ideal), binary=True)


class InProcess:
    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        self._instance = Instance(system, lambda: training_examples(stimuli, presenter))
        self._presenter = presenter
        self._gives_waveform = system.declaration.kind == "enhancer"
        self.seconds: float | None = None

    def prepare(self, condition: Condition) -> None:
        self._instance.prepare()
        self.seconds = None

    def __call__(self, stimulus: Stimulus, outputs: Outputs) -> Output:
        mixture = self._presenter.for_test(stimulus)
        start = time.perf_counter()
        returned = self._instance(mixture)
        self.seconds = (self.seconds or 0.0) + time.perf_counter() - start
        if self._gives_waveform:
            return outputs.of_waveform(returned, self._presenter.rate, stimulus.mix.mixture)
        return outputs.of_mask(returned, stimulus.mix.mixture)


class FromFolder:
    seconds: float | None = None

    def __init__(self, system: System, stimuli: Stimuli, presenter: Presenter) -> None:
        (self._folder,) = system.files
        self._names = OutputFiles(stimuli)
        self._presenter = presenter

    def prepare(self, condition: Condition) -> None:
        self._files = self._names.find(self._folder, condition.name)

    def __call__(self, stimulus: Stimulus, outputs: Outputs) -> Output:
        path, mixture = self._files[stimulus.index], stimulus.mix.mixture
        if path.suffix.lower() not in MASK_SUFFIXES:
            return outputs.of_waveform(*read_audio(path), mixture)
        length = resampled_length(len(mixture), stimulus.stoi.rate, self._presenter.rate)
        return outputs.of_mask(read_mask(path, self._presenter.grid.shape(length)), mixture)
