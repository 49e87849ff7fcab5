"""Running a mask estimator, an enhancer or a folder of outputs on stimuli."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

from pytest_maskbench.arrays import Floats
from pytest_maskbench.pipelines.enhancement.outputs import Output, Outputs
from pytest_maskbench.pipelines.enhancement.presenting import Presenter
from pytest_maskbench.pipelines.enhancement.probing import Probe, probe, sketches
from pytest_maskbench.pipelines.enhancement.producers import FromFolder, InProcess, Producer, Returned
from pytest_maskbench.results.sketch import same_outputs, sketch
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.faults import located_at
from pytest_maskbench.systems.system import System

_CARRIED = "mask carried onto the suite's grid, which smooths isolated errors"


class Enhancement:
    """A system as something that turns stimuli into aligned outputs."""

    def __init__(self, system: System, stimuli: Stimuli, *, with_masks: bool) -> None:
        self._options, self._stimuli, self._with_masks = system.options, stimuli, with_masks
        self._presenter = Presenter(stimuli.suite, system.options)
        source = FromFolder if system.declaration.kind == "folder" else InProcess
        self._produce: Producer = source(system, stimuli, self._presenter)

    @cached_property
    def _probed(self) -> list[Probe]:
        return [
            probe(stimulus.mix, partial(self._alone, condition, stimulus))
            for condition, stimulus in self._stimuli.probes()
        ]

    def _alone(self, condition: Condition, stimulus: Stimulus) -> list[Returned]:
        self._produce.prepare(condition)
        return self._produce([stimulus])

    @cached_property
    def probes(self) -> Floats:
        return sketches(self._probed)

    @cached_property
    def _outputs(self) -> Outputs:
        outputs = Outputs(self._stimuli.suite, self._options, self._presenter, with_masks=self._with_masks)
        outputs.measure_delay(self._probed)
        return outputs

    def outputs(
        self, condition: Condition, stimuli: Iterable[Stimulus], facts: dict[str, Any]
    ) -> Iterator[Output]:
        """After the last output, `facts` has the fields of a Record that describe the system."""
        outputs, tested, waiting = self._outputs, self._stimuli.suite.roles.test, iter(stimuli)
        self._produce.prepare(condition)
        first, rates, kinds, carried = None, set(), set(), False
        while batch := list(islice(waiting, self._options.batch or 1)):
            produced = self._produced(batch)
            for stimulus, returned in zip(batch, produced, strict=True):
                with located_at([stimulus.index], tested):
                    output = outputs.read(stimulus, returned)
                rates.add(returned.rate)
                binary = output.observation.binary
                kinds.add("binary mask" if binary else "other mask" if returned.is_mask else "enhancer")
                carried = output.gains is not None and not self._presenter.on_suite_grid
                yield output
            first = first or (batch, produced[0])
        assert first
        again = self._produced(first[0])[0]
        with located_at([first[0][0].index], tested):
            facts["repeatable"] = same_outputs(sketch(first[1].array), sketch(again.array))
        facts |= {"probes": self.probes, "delay_seconds": outputs.delay_seconds, "output_rate": min(rates)}
        facts["processing"] = kinds.pop() if len(kinds) == 1 else "other mask"
        facts["note"] = _CARRIED if carried else ""

    def _produced(self, batch: Sequence[Stimulus]) -> list[Returned]:
        with located_at([stimulus.index for stimulus in batch], self._stimuli.suite.roles.test):
            return self._produce(batch)
