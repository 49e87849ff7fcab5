"""Every measure's components, gathered over one condition."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_maskbench.arrays import Array
from pytest_maskbench.errors import InputError, MaskbenchError
from pytest_maskbench.metrics.measure import NOTE, SCORES, Components, Measure
from pytest_maskbench.metrics.observation import MaskObservation
from pytest_maskbench.pipelines.enhancement.instruments import Instruments
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.pipelines.enhancement.thresholding import Thresholding
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.faults import in_full, located_at


class Measuring:
    """A measure that fails loses its own metrics, and nothing else."""

    def __init__(
        self, stimuli: Stimuli, instruments: Instruments, threshold: float | None, condition: Condition
    ) -> None:
        self._tested, self._design, self._instruments = stimuli.suite.roles.test, stimuli.design, instruments
        self._measures = [m for m in instruments.selection.measures if any(map(condition.defines, m.metrics))]
        self._wanted = {name for name, m in instruments.selection.metrics.items() if condition.defines(m)}
        self._thresholding = Thresholding(threshold, len(self._design.mask_utterances))
        self._has_masks: bool | None = None
        self._waiting: dict[str, list[Any]] = defaultdict(list)
        self._taken: dict[str, list[Components]] = defaultdict(list)
        self._failures: dict[str, MaskbenchError] = {}
        self.threshold: float | None = None

    def add(self, output: Output) -> None:
        if self._has_masks not in (None, output.gains is not None):
            raise InputError("some outputs are masks and some are audio. Give one kind.")
        self._has_masks = output.gains is not None
        if output.gains is not None:
            self._thresholding.add(output.observation.truth.ideal, output.gains)
        self._offer(output.observation)

    def _offer(self, seen: object) -> None:
        reads = "mask" if isinstance(seen, MaskObservation) else "waveform"
        for measure in self._measures:
            if measure.reads == reads and measure.name not in self._failures:
                waiting, done = self._waiting[measure.name], len(self._taken[measure.name])
                waiting.append(seen)
                if len(waiting) in (measure.batch, len(self._design.mask_utterances) - done):
                    self._take(measure, self._waiting.pop(measure.name), done)

    def _take(self, measure: Measure, batch: Sequence[Any], done: int) -> None:
        try:
            with located_at(self._design.mask_utterances[done : done + len(batch)], self._tested):
                self._taken[measure.name] += self._instruments.take(measure, batch)
        except MaskbenchError as failure:
            self._failures[measure.name] = failure
            del self._taken[measure.name]

    def finish(self) -> dict[str, Any]:
        """The measured fields of a Record."""
        for seen in self._thresholding.masks():
            self._offer(seen)
            self.threshold = seen.threshold
        fields: dict[str, Any] = {"values": {}, "counts": {}, "totals": {}, "notes": {}}
        for measure in self._measures:
            if taken := self._taken.get(measure.name):
                if measure.summarise:
                    totals = measure.summarise(taken).items()
                    fields["totals"] |= {
                        k: value for k, value in totals if k in self._wanted and np.isfinite(value)
                    }
                else:
                    self._pool(taken, fields)
        fields["note"] = "; ".join(fields.pop("notes"))
        return fields | {"failures": {name: failure.publishable for name, failure in self._failures.items()}}

    def _pool(self, taken: Sequence[Components], fields: dict[str, Any]) -> None:
        """What any utterance lacks has no value, so that no utterance is dropped from a mean."""
        fields["notes"] |= dict.fromkeys(each[NOTE] for each in taken if NOTE in each)
        for name in (name for name in taken[0] if name != NOTE and all(name in each for each in taken)):
            column = [each[name] for each in taken]
            if name == SCORES:
                fields[SCORES] = np.concatenate(column)
            elif np.ndim(column[0]):
                fields["counts"][name] = self._by_unit(np.array(column, np.int64))
                if name in self._wanted and np.shape(column[0]) == (2,):
                    with np.errstate(divide="ignore", invalid="ignore"):
                        fields["values"][name] = np.divide(*np.transpose(column)).astype(np.float32)
            elif name in self._wanted:
                fields["values"][name] = np.array(column, np.float32)

    def _by_unit(self, counts: Array) -> Array:
        units = self._design.mask_units
        sums = np.zeros((units.max() + 1, *counts.shape[1:]), np.int64)
        np.add.at(sums, units, counts)
        return sums.astype(np.int32) if sums.max() < 2**31 else sums

    def details(self, where: str) -> list[str]:
        return [
            f"The metric {name} failed on {where}, {in_full(error)}" for name, error in self._failures.items()
        ]
