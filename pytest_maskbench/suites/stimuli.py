"""A suite's test stimuli, made once, kept in the cache and read one at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.data.cache.store import ArrayStore, source_digest
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER
from pytest_maskbench.errors import TooLittleSpeechError
from pytest_maskbench.metrics.mask.agreement import ideal_mask
from pytest_maskbench.metrics.observation import Truth
from pytest_maskbench.metrics.waveform.stoi import StoiReference
from pytest_maskbench.suites.conditions.naming import PAIRED
from pytest_maskbench.suites.conditions.pairs import read_pair
from pytest_maskbench.suites.conditions.scene import Mix, Scene
from pytest_maskbench.suites.design import Condition, Design, PairedCorpus
from pytest_maskbench.suites.suite import LIBRISPEECH_FINGERPRINT, STIMULUS_VERSION, Suite
from pytest_maskbench.suites.trials import speaker_numbers
from pytest_maskbench.threads import one_thread

FEWEST_PROBES, MOST_PROBES = 5, 9
T = TypeVar("T")


@dataclass(frozen=True)
class Stimulus:
    """One test utterance in one mask condition."""

    mix: Mix
    truth: Truth

    @property
    def index(self) -> int:
        return self.truth.index


class Stimuli:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.test_scene = Scene(suite, "test")
        self.training_scene = Scene(suite, "training")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the cache for itself."""
        return Stimuli, (self.suite,)

    def cached(self, purpose: tuple[str, ...], make: Callable[[], Iterable[Mapping[str, Any]]]) -> ArrayStore:
        """Arrays that belong to this suite. `purpose` must change with whatever else they depend on."""

        def on_one_thread() -> Iterator[Mapping[str, Any]]:
            with one_thread():
                yield from make()

        code = source_digest("data", "dsp", "metrics", "suites", "systems")
        return ArrayStore((self.suite.fingerprint, code, *purpose), on_one_thread)

    @cached_property
    def design(self) -> Design:
        suite = self.suite
        numbers = speaker_numbers(suite.roles)
        stores = {self._speech(condition) for condition in suite.conditions["mask"]}
        indices = range(len(suite.roles.test))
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
            speakers=[numbers[utterance.speaker] for utterance in suite.roles.test],
            seconds=[utterance.seconds for utterance in suite.roles.test],
            names=[(u.recording.id, u.speaker) for u in suite.roles.test] if suite.built_in else [],
            speakers_known=UNKNOWN_SPEAKER not in numbers,
            paired=_paired_corpus(suite) if suite.paired else None,
            training_speakers=len({utterance.speaker for utterance in suite.training}),
            excluded=[i for i in indices if not all(store.read(i, "usable")[""] for store in stores)],
        )

    def for_masks(self, condition: Condition) -> Iterator[Stimulus]:
        """In the order of `design.mask_utterances`."""
        indices = self.design.mask_utterances.tolist()
        store = self.cached(("mask", condition.name), lambda: (self._mixture(condition, i) for i in indices))
        for position, index in enumerate(indices):
            yield self._stimulus(condition, index, store.read(position))

    def probes(self) -> Iterator[tuple[Condition, Stimulus]]:
        """A few stimuli, spread over the utterances and the mask conditions."""
        conditions = sorted(self.suite.conditions["mask"], key=lambda condition: condition.name)
        count = min(max(len(conditions), FEWEST_PROBES), MOST_PROBES)
        indices = spread(self.design.mask_utterances.tolist(), count)
        chosen = list(dict.fromkeys(zip(spread(conditions, count), indices, strict=True)))
        store = self.cached(("probes",), lambda: (self._mixture(*probe) for probe in chosen))
        for position, (condition, index) in enumerate(chosen):
            yield condition, self._stimulus(condition, index, store.read(position))

    def _stimulus(self, condition: Condition, index: int, stored: Mapping[str, Array]) -> Stimulus:
        speech, utterance, gain = (
            self._speech(condition),
            self.suite.roles.test[index],
            np.float32(stored["gain"]),
        )
        seed, pair = (
            self.test_scene.seed(utterance, condition),
            utterance if condition.name == PAIRED else None,
        )
        target = _clean(speech, index)
        mix = Mix(target * gain, stored["noise"], gain, seed, pair)
        truth = Truth(
            index=index,
            speech=mix.speech,
            mixture=mix.mixture,
            target=target,
            target_key=(self.suite.fingerprint, index, pair is None),
            text=utterance.recording.text,
            noise=condition.noise,
            snr_db=condition.snr_db,
            grid=self.suite.grid,
            criterion_db=self.suite.signal.criterion_db,
            energy=stored["energy"],
            ideal=stored["ideal"],
        )
        return Stimulus(mix, truth)

    def for_speakers(self, condition: Condition) -> Iterator[Floats]:
        """Every test utterance as it is heard in a speaker condition. The arrays are read-only."""
        heard, test = self.test_scene.heard, self.suite.roles.test
        store = self.cached(
            ("speaker", condition.name), lambda: ({"samples": heard(u, condition)} for u in test)
        )
        return (store.read(index)["samples"] for index in range(len(store)))

    @cached_property
    def exported_names(self) -> dict[str, dict[int, str]]:
        """By condition and test utterance, a file stem that reveals neither of them."""
        fingerprint, indices = self.suite.fingerprint, self.design.mask_utterances.tolist()
        return {
            condition: {index: digest_of(fingerprint, condition, index)[:16] for index in indices}
            for condition in self.design.condition_names("mask")
        }

    def _speech(self, condition: Condition) -> ArrayStore:
        """The speech that a mask condition is measured against, and its analysis."""
        return self._paired_speech if condition.name == PAIRED else self._prepared_speech

    @cached_property
    def _prepared_speech(self) -> ArrayStore:
        tested = self.suite.roles.test
        return self.cached(("speech",), lambda: (self._analyse(self.test_scene.prepared(u)) for u in tested))

    @cached_property
    def _paired_speech(self) -> ArrayStore:
        tested, rate = self.suite.roles.test, self.suite.signal.rate
        return self.cached(("pairs",), lambda: (self._analyse(read_pair(u, rate).clean) for u in tested))

    def _analyse(self, clean: Floats) -> dict[str, Any]:
        try:
            StoiReference.of(clean, self.suite.signal.rate)
        except TooLittleSpeechError:
            return {"usable": False}
        return {"usable": True, "clean": clean, "energy": self.suite.grid.energy(clean)}

    def _mixture(self, condition: Condition, index: int) -> dict[str, Any]:
        grid, speech = self.suite.grid, self._speech(condition)
        mix = self.test_scene.mix(self.suite.roles.test[index], condition, _clean(speech, index))
        speech_energy = speech.read(index, "energy")[""] * mix.gain**2
        return {
            "gain": mix.gain,
            "noise": mix.noise,
            "energy": grid.energy(mix.mixture),
            "ideal": ideal_mask(speech_energy, grid.energy(mix.noise), self.suite.signal.criterion_db),
        }


def spread(items: Sequence[T], count: int) -> list[T]:
    """Evenly from the first to the last, with repeats if there are too few."""
    return [items[place] for place in np.linspace(0, len(items) - 1, count).round().astype(int)]


def _clean(speech: ArrayStore, index: int) -> Floats:
    return speech.read(index, "clean")[""]


def _paired_corpus(suite: Suite) -> PairedCorpus:
    offsets = [utterance.offset / utterance.rate for utterance in suite.roles.test if utterance.offset]
    return PairedCorpus(
        pairs=len(suite.corpus),
        rate=min(utterance.rate for utterance in suite.roles.test),
        offset_pairs=len(offsets),
        largest_offset_seconds=max(offsets, key=abs, default=0),
    )
