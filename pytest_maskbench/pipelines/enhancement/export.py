"""A suite's mixtures as files, for systems that do not run in Python."""

import os
from collections.abc import Iterator
from pathlib import Path

import soundfile

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.data.files import digest_of, replacing
from pytest_maskbench.errors import DataError, SuiteError
from pytest_maskbench.pipelines.enhancement.presenting import Presenter, training_mixes
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.declaration import Options

# One time for every file, since the order of writing would reveal the conditions.
_NO_TIME = (1e9, 1e9)


class Export:
    def __init__(self, stimuli: Stimuli, folder: Path, *, most_training: int | None, units: bool) -> None:
        """With `units`, each mixture's unit energies are written too, and each training pair's ideal mask."""
        self._stimuli, self._folder, self._units = stimuli, folder, units
        self._training = training_mixes(stimuli)[:most_training]
        names = {name for names in stimuli.exported_names.values() for name in names.values()}
        self.test_count, self.training_count = len(names), len(self._training)
        if not names:
            raise SuiteError(f"The suite {stimuli.suite.name} has no mixtures to export.")
        if any(path.stem not in names for path in folder.glob("test/[!.]*")):
            raise DataError(
                f"{folder / 'test'} holds files that are not from this suite. Choose another folder."
            )

    def write(self) -> Iterator[None]:
        """Yields after each mixture."""
        suite = self._stimuli.suite
        for condition in suite.conditions["mask"]:
            for stimulus in self._stimuli.for_masks(condition):
                name = self._stimuli.exported_names[condition.name][stimulus.index]
                self._audio("test", name, stimulus.mix.mixture)
                if self._units:
                    self._arrays("test-units", name, energy=stimulus.truth.energy)
                yield
        presenter = Presenter(suite, Options())
        for mix in self._training:
            name = digest_of(suite.fingerprint, mix.seed)[:16]
            self._audio("train/noisy", name, mix.mixture)
            self._audio("train/clean", name, mix.speech)
            if self._units:
                example = presenter.for_training(mix)
                self._arrays("train/units", name, energy=example.energy, ideal=example.oracle.ideal)
            yield

    def _audio(self, part: str, name: str, samples: Floats) -> None:
        with replacing(self._folder / part / f"{name}.wav") as scratch:
            with scratch.open("wb") as file:
                soundfile.write(file, samples, self._stimuli.suite.signal.rate, "FLOAT", format="WAV")
            os.utime(scratch, _NO_TIME)

    def _arrays(self, part: str, name: str, **arrays: Array) -> None:
        from scipy.io import savemat

        with replacing(self._folder / part / f"{name}.mat") as scratch:
            savemat(scratch, arrays, appendmat=False)
            os.utime(scratch, _NO_TIME)
