"""A speaker model that hears its recordings through a mask estimator or an enhancer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.pipelines.enhancement.outputs import Outputs
from pytest_maskbench.pipelines.enhancement.presenting import Presenter
from pytest_maskbench.pipelines.enhancement.probing import Probe, probe, sketches
from pytest_maskbench.pipelines.enhancement.producers import InProcess, Returned
from pytest_maskbench.pipelines.speaker.clips import Clip, batches_of, located_in
from pytest_maskbench.pipelines.speaker.pipeline import SpeakerPipeline
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.part import Part
from pytest_maskbench.results.sketch import SIZE
from pytest_maskbench.suites.conditions.simulator import Mix
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import FEWEST_PROBES, Stimuli, spread
from pytest_maskbench.systems.faults import located
from pytest_maskbench.systems.system import System


class ChainPipeline:
    def __init__(self, system: System, stimuli: Stimuli) -> None:
        front, model = system.parts
        self._name, self._front = system.name, FrontEnd(front, stimuli)
        self._lowest_rate = min(part.options.rate or stimuli.suite.signal.rate for part in system.parts)
        self._speaker = SpeakerPipeline(
            model,
            stimuli,
            before_enrolment=self._front if system.options.process_enrolment else iter,
            before_test=self._front,
        )

    def probes(self, progress: Progress) -> Floats:
        """Both halves', since the model's are of clean speech, which a front end may leave alone."""
        progress("preparing the front end")
        self._front.prepare()
        scores = self._speaker.probes(progress)
        return np.vstack([np.pad(scores, [(0, 0), (0, SIZE - scores.shape[1])]), self._front.probes])

    def run(self, condition: Condition, progress: Progress) -> Part:
        facts = {"system": self._name, "probes": self.probes(progress), "output_rate": self._lowest_rate}
        record = self._speaker.run(condition, progress).record
        return Part(record=record.model_copy(update=facts | {"delay_seconds": self._front.delay_seconds}))


class FrontEnd:
    """Turns clips into what the mask table would measure: aligned, and at the mixture's rate and level."""

    def __init__(self, system: System, stimuli: Stimuli) -> None:
        self._system, self._stimuli = system, stimuli
        self._where = f"the front end {system.name}"
        self._presenter = Presenter(stimuli.suite, system.options)
        self._producer = InProcess(system, stimuli, self._presenter)

    def prepare(self) -> None:
        """Build it, fit it and measure its delay, so that a fault in these is not laid on a recording."""
        with located(self._where):
            self._producer.instance.prepare()
            _ = self._outputs

    @property
    def delay_seconds(self) -> float:
        return self._outputs.delay_seconds

    @cached_property
    def probes(self) -> Floats:
        return sketches(self._probed)

    def __call__(self, clips: Iterable[Clip]) -> Iterator[Clip]:
        for batch in batches_of(clips, self._system.options.batch):
            mixes = [clip.simulator.mix(clip.utterance, clip.condition) for clip in batch]
            with located_in(*batch), located(self._where):
                produced = self._produced(mixes)
            yield from map(self._processed, batch, mixes, produced)

    def _processed(self, clip: Clip, mix: Mix, returned: Returned) -> Clip:
        with located_in(clip), located(self._where):
            waveform = self._outputs.waveform(mix, returned)
        return replace(clip, samples=waveform.view, key=clip.key and f"processed {clip.key}")

    def _produced(self, mixes: Sequence[Mix]) -> list[Returned]:
        return self._producer.of(list(map(self._presenter.for_chain, mixes)))

    @cached_property
    def _probed(self) -> list[Probe]:
        suite, simulator = self._stimuli.suite, self._stimuli.test_simulator
        conditions = sorted(suite.conditions["speaker"], key=lambda condition: condition.name)
        count = max(len(conditions), FEWEST_PROBES)
        mixes = map(simulator.mix, spread(suite.roles.test, count), spread(conditions, count))
        return [probe(mix, partial(self._produced, [mix])) for mix in mixes]

    @cached_property
    def _outputs(self) -> Outputs:
        outputs = Outputs(self._stimuli.suite, self._system.options, self._presenter, with_masks=False)
        outputs.measure_delay(self._probed)
        return outputs
