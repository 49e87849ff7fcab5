"""A suite's test stimuli, made once, kept in the cache and read one at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from pytest_maskbench.arrays import Array, Bools, Floats
from pytest_maskbench.data.cache.store import ArrayStore, source_digest
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.data.recording import UNKNOWN_SPEAKER
from pytest_maskbench.dsp.mixing import rms
from pytest_maskbench.metrics.mask.agreement import ideal_mask
from pytest_maskbench.metrics.observation import Truth
from pytest_maskbench.metrics.waveform.stoi import has_enough_speech
from pytest_maskbench.suites.conditions.naming import PAIRED
from pytest_maskbench.suites.conditions.pairs import look_swapped
from pytest_maskbench.suites.conditions.simulator import PREPARED, Mix, Simulator
from pytest_maskbench.suites.design import Condition, Design, PairedCorpus
from pytest_maskbench.suites.groups import suite_groupings
from pytest_maskbench.suites.rescaling import rescaled_ideal_mask
from pytest_maskbench.suites.suite import LIBRISPEECH_SUITES, STIMULUS_VERSION, Suite
from pytest_maskbench.suites.trials import speaker_numbers
from pytest_maskbench.threads import one_thread

FEWEST_PROBES, MOST_PROBES = 5, 9
INSPECTED_PAIRS = 9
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
        self.test_simulator = Simulator(suite, "test")
        self.training_simulator = Simulator(suite, "training")
        self._target_stores: dict[str, ArrayStore] = {}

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
        stores = {self._targets(condition) for condition in suite.conditions["mask"]}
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
            standard=suite.fingerprint == LIBRISPEECH_SUITES.get(suite.built_in or "", suite.fingerprint),
            speakers=[numbers[utterance.speaker] for utterance in suite.roles.test],
            seconds=[utterance.seconds for utterance in suite.roles.test],
            names=[(u.recording.id, u.speaker) for u in suite.roles.test] if suite.built_in else [],
            speakers_known=UNKNOWN_SPEAKER not in numbers,
            paired=self._paired_corpus() if suite.paired else None,
            groups=suite_groupings(suite.roles, suite.settings.groups),
            training_speakers=len({utterance.speaker for utterance in suite.training}),
            not_rooms=len(suite.not_rooms),
            excluded=[i for i in indices if not all(store.read(i, "usable")[""] for store in stores)],
        )

    def _paired_corpus(self) -> PairedCorpus:
        tested = self.suite.roles.test
        offsets = [utterance.offset / utterance.rate for utterance in tested if utterance.offset]
        store = self.cached(("pairs",), lambda: [{"swapped": look_swapped(spread(tested, INSPECTED_PAIRS))}])
        return PairedCorpus(
            pairs=len(self.suite.corpus),
            rate=min(utterance.rate for utterance in tested),
            offset_pairs=len(offsets),
            largest_offset_seconds=max(offsets, key=abs, default=0),
            looks_swapped=bool(store.read(0)["swapped"]),
        )

    def for_masks(self, condition: Condition) -> Iterator[Stimulus]:
        """In the order of `design.mask_utterances`."""
        indices = self.design.mask_utterances.tolist()
        store = self.cached(("mask", condition.name), lambda: self._mixtures(condition, indices))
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
        simulator, utterance = self.test_simulator, self.suite.roles.test[index]
        target, gain = _target(self._targets(condition), index), np.float32(stored["gain"])
        seed, pair = simulator.seed(utterance, condition), utterance if condition.name == PAIRED else None
        mix = Mix(target * gain, stored["noise"], gain, seed, pair, stored.get("heard"))
        truth = Truth(
            index=index,
            speech=mix.speech,
            mixture=mix.mixture,
            target=target,
            target_key=(self.suite.fingerprint, index, simulator.target_name(condition)),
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
        heard, test = self.test_simulator.heard, self.suite.roles.test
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

    def _targets(self, condition: Condition) -> ArrayStore:
        """The speech that a mask condition is measured against, and its analysis."""
        simulator, tested = self.test_simulator, self.suite.roles.test
        name = simulator.target_name(condition)
        if name not in self._target_stores:
            self._target_stores[name] = self.cached(
                ("targets", name), lambda: (self._analyse(simulator.target(u, condition)) for u in tested)
            )
        return self._target_stores[name]

    def _analyse(self, target: Floats) -> dict[str, Any]:
        if not has_enough_speech(target, self.suite.signal.rate):
            return {"usable": False}
        return {"usable": True, "target": target, "energy": self.suite.grid.energy(target)}

    def _mix(self, condition: Condition, index: int) -> Mix:
        is_prepared = self.test_simulator.target_name(condition) == PREPARED
        prepared = _target(self._targets(condition), index) if is_prepared else None
        return self.test_simulator.mix(self.suite.roles.test[index], condition, prepared)

    def _mixtures(self, condition: Condition, indices: Sequence[int]) -> Iterator[dict[str, Any]]:
        """A noise is analysed once for all its SNRs."""
        alike = [c for c in self.suite.conditions["mask"] if c.noise and c.noise == condition.noise]
        if len(alike) < 2:
            return (self._mixture(condition, index) for index in indices)
        first, energy = min(alike, key=lambda each: each.name), self.suite.grid.energy
        noises = (self._mix(first, index).noise for index in indices)
        store = self.cached(
            ("noise", first.name), lambda: ({"energy": energy(n), "rms": rms(n)} for n in noises)
        )
        return (self._mixture(condition, index, store.read(place)) for place, index in enumerate(indices))

    def _mixture(
        self, condition: Condition, index: int, noise: Mapping[str, Array] | None = None
    ) -> dict[str, Any]:
        """`noise` is the analysis of the same noise at another level."""
        grid, criterion_db, mix = self.suite.grid, self.suite.signal.criterion_db, self._mix(condition, index)
        speech_energy = self._targets(condition).read(index, "energy")[""] * mix.gain**2
        ideal: Bools | None = None
        if noise:
            gain = rms(mix.noise) / float(noise["rms"])
            ideal = rescaled_ideal_mask(speech_energy, noise["energy"], gain, criterion_db)
        if ideal is None:
            ideal = ideal_mask(speech_energy, grid.energy(mix.noise), criterion_db)
        made = {"gain": mix.gain, "noise": mix.noise, "energy": grid.energy(mix.mixture), "ideal": ideal}
        return made if mix.heard is None else made | {"heard": mix.heard}


def spread(items: Sequence[T], count: int) -> list[T]:
    """Evenly from the first to the last, with repeats if there are too few."""
    return [items[place] for place in np.linspace(0, len(items) - 1, count).round().astype(int)]


def _target(targets: ArrayStore, index: int) -> Floats:
    return targets.read(index, "target")[""]
