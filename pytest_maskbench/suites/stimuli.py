"""A suite's test stimuli, made once, kept in the cache and read one at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats
from pytest_maskbench.data.cache import Shelf, source_digest
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.errors import TooLittleSpeechError
from pytest_maskbench.metrics.intelligibility import ListenerReference
from pytest_maskbench.metrics.masks import ideal_mask
from pytest_maskbench.metrics.stoi import StoiReference
from pytest_maskbench.suites.design import Condition, Design
from pytest_maskbench.suites.scene import Mix, Scene
from pytest_maskbench.suites.suite import LIBRISPEECH_FINGERPRINT, STIMULUS_VERSION, Suite
from pytest_maskbench.suites.trials import speaker_numbers
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.threads import one_thread


@dataclass(frozen=True)
class Stimulus:
    """One test utterance in one mask condition, with all that every system is measured against."""

    index: int
    """Its place among the suite's test utterances."""
    mix: Mix
    energy: Floats
    """The mixture's, on the suite's grid."""
    ideal: Bools
    stoi: StoiReference
    listeners: ListenerReference


class Stimuli:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.test_scene = Scene(suite, "test")
        self.training_scene = Scene(suite, "training")

    def shelf(self, purpose: tuple[str, ...], make: Callable[[], Iterable[Mapping[str, Any]]]) -> Shelf:
        """Arrays that belong to this suite. `purpose` must change with whatever else they depend on."""

        def on_one_thread() -> Iterator[Mapping[str, Any]]:
            with one_thread():
                yield from make()

        code = source_digest("data", "dsp", "metrics", "suites", "systems")
        return Shelf((self.suite.fingerprint, code, *purpose), on_one_thread)

    @cached_property
    def design(self) -> Design:
        suite = self.suite
        numbers = speaker_numbers(suite.cast)
        count = len(suite.cast.test) if suite.conditions["mask"] else 0
        return Design(
            name=suite.name,
            fingerprint=suite.fingerprint,
            conditions=suite.conditions,
            trials=suite.trials,
            signal=suite.signal,
            seed=suite.settings.seed,
            stimulus_version=STIMULUS_VERSION,
            illustrative=suite.built_in == "demo",
            standard=suite.built_in != "librispeech" or suite.fingerprint == LIBRISPEECH_FINGERPRINT,
            speakers=[numbers[utterance.speaker] for utterance in suite.cast.test],
            training_speakers=len({utterance.speaker for utterance in suite.training}),
            excluded=[index for index in range(count) if not self._speech.read(index, "usable")[""]],
        )

    def for_masks(self, condition: Condition) -> Iterator[Stimulus]:
        """In the order of `design.mask_utterances`."""
        shelf = self.shelf(("mask", condition.name), lambda: self._make_mixtures(condition))
        for position, index in enumerate(self.design.mask_utterances.tolist()):
            stored = shelf.read(position)
            gain = np.float32(stored["gain"])
            seed = self.test_scene.seed(self.suite.cast.test[index], condition)
            mix = Mix(self._clean(index) * gain, stored["noise"], gain, seed)
            listeners = ListenerReference(**_fields(stored, "listeners/"))
            yield Stimulus(index, mix, stored["energy"], stored["ideal"], self._stoi(index), listeners)

    def for_speakers(self, condition: Condition) -> Iterator[Floats]:
        """Every test utterance as it is heard in a speaker condition. The arrays are read-only."""
        heard, test = self.test_scene.heard, self.suite.cast.test
        shelf = self.shelf(
            ("speaker", condition.name), lambda: ({"samples": heard(u, condition)} for u in test)
        )
        return (shelf.read(index)["samples"] for index in range(len(shelf)))

    @cached_property
    def exported_names(self) -> dict[str, dict[int, str]]:
        """By condition and test utterance, a file stem that reveals neither of them."""
        fingerprint, indices = self.suite.fingerprint, self.design.mask_utterances.tolist()
        return {
            condition: {index: digest_of(fingerprint, condition, index)[:16] for index in indices}
            for condition in self.design.condition_names("mask")
        }

    @cached_property
    def _speech(self) -> Shelf:
        return self.shelf(("speech",), lambda: map(self._analyse, self.suite.cast.test))

    def _clean(self, index: int) -> Floats:
        return self._speech.read(index, "clean")[""]

    def _stoi(self, index: int) -> StoiReference:
        return StoiReference(**_fields(self._speech.read(index, "stoi/"), ""))

    def _analyse(self, utterance: Utterance) -> dict[str, Any]:
        clean = self.test_scene.clean(utterance)
        try:
            reference = asdict(StoiReference.of(clean, self.suite.signal.rate))
        except TooLittleSpeechError:
            return {"usable": False}
        entry = {"usable": True, "clean": clean, "energy": self.suite.grid.energy(clean)}
        return entry | {f"stoi/{name}": value for name, value in reference.items()}

    def _make_mixtures(self, condition: Condition) -> Iterator[dict[str, Any]]:
        grid = self.suite.grid
        for index in self.design.mask_utterances.tolist():
            mix = self.test_scene.mix(self.suite.cast.test[index], condition, self._clean(index))
            speech_energy = self._speech.read(index, "energy")[""] * mix.gain**2
            listeners = ListenerReference.of(mix.speech, mix.mixture, grid.rate, stoi=self._stoi(index))
            yield {
                **{f"listeners/{name}": value for name, value in asdict(listeners).items()},
                "gain": mix.gain,
                "noise": mix.noise,
                "energy": grid.energy(mix.mixture),
                "ideal": ideal_mask(speech_energy, grid.energy(mix.noise), self.suite.signal.criterion_db),
            }


def _fields(stored: Mapping[str, Array], prefix: str) -> dict[str, Any]:
    """A dataclass's fields, back from a shelf, which keeps numbers as arrays."""
    return {
        name.removeprefix(prefix): array if array.ndim else array.item()
        for name, array in stored.items()
        if name.startswith(prefix)
    }
