"""A run's measures, each started when it is first needed, with heavy values kept on disk."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_maskbench.data.cache.memo import recall, remember
from pytest_maskbench.data.cache.store import audio_memo
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.errors import MaskbenchError
from pytest_maskbench.metrics.measure import Components, Measure, Setting, Take
from pytest_maskbench.metrics.observation import Observation
from pytest_maskbench.metrics.selection import Selection
from pytest_maskbench.pipelines.speaker.background import as_audio, background_of
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.faults import guarded
from pytest_maskbench.systems.inputs import OnDemand


class Instruments:
    def __init__(self, selection: Selection, stimuli: Stimuli) -> None:
        self.selection = selection
        self._setting = _setting_of(stimuli)
        self._started: dict[str, Take | MaskbenchError | None] = {}

    def take(self, measure: Measure, batch: Sequence[Any]) -> Sequence[Components]:
        if not measure.heavy:
            return self._take(measure, batch)
        # By the whole batch, since a network's rounding can depend on what shares it.
        key = digest_of(
            measure.name, [metric.edition for metric in measure.metrics], list(map(_digest, batch))
        )
        if known := recall(audio_memo(), [key]):
            return json.loads(known[key])
        taken = self._take(measure, batch)
        remember(audio_memo(), {key: json.dumps(taken, default=lambda value: value.tolist())})
        return taken

    def _take(self, measure: Measure, batch: Sequence[Any]) -> Sequence[Components]:
        if measure.name not in self._started:
            try:
                self._started[measure.name] = _call(measure, measure.start, self._setting)
            except MaskbenchError as failure:
                self._started[measure.name] = failure
        take = self._started[measure.name]
        if isinstance(take, MaskbenchError):
            raise take
        return _call(measure, take, batch) if take else [{}] * len(batch)


def _call(measure: Measure, function: Any, argument: object) -> Any:
    """An optional measure runs others' code, which may raise anything."""
    return guarded("", function, argument, passing=MaskbenchError) if measure.optional else function(argument)


def _digest(seen: Observation) -> tuple[object, ...]:
    audio = (
        hashlib.sha256(np.ascontiguousarray(each).data).hexdigest() for each in (seen.clean, seen.processed)
    )
    return *audio, seen.rate, float(seen.gain), seen.truth.text


def _setting_of(stimuli: Stimuli) -> Setting:
    suite, rate = stimuli.suite, stimuli.suite.signal.rate
    models = suite.roles.enrolments
    enrolments = OnDemand(
        lambda index: [as_audio(stimuli.test_simulator.clean(u), rate, rate) for u in models[index]],
        range(len(models)),
    )
    return Setting(rate, stimuli.design.mask_trials, background_of(stimuli, rate), enrolments, stimuli.cached)
