"""One mask estimator, enhancer or folder of outputs on one condition."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Bools, Floats, Ints
from pytest_maskbench.dsp.mixing import PEAK
from pytest_maskbench.errors import MaskbenchError, SuiteError
from pytest_maskbench.metrics.registry import TIMING
from pytest_maskbench.pipelines.enhancement.measuring import Measures, Scorer
from pytest_maskbench.pipelines.enhancement.outputs import Output, Outputs
from pytest_maskbench.pipelines.enhancement.presenting import Presenter
from pytest_maskbench.pipelines.enhancement.producers import FromFolder, InProcess, Producer, Returned
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.evidence import Example, example_condition, example_utterances
from pytest_maskbench.results.model import Record
from pytest_maskbench.results.sketch import SIZE, same_outputs, sketch
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli, Stimulus
from pytest_maskbench.systems.declaration import Options
from pytest_maskbench.systems.instance import located
from pytest_maskbench.systems.system import UNPROCESSED, System
from pytest_maskbench.systems.user_metric import UserMetric


class EnhancementPipeline:
    """Without a system, it measures the unprocessed mixtures."""

    def __init__(
        self, system: System | None, stimuli: Stimuli, scorer: Scorer | None, metrics: Sequence[UserMetric]
    ) -> None:
        self._name = system.name if system else UNPROCESSED
        self._options = system.options if system else Options()
        self._stimuli, self._scorer, self._metrics = stimuli, scorer, metrics
        self._presenter = Presenter(stimuli.suite, self._options)
        self._produce: Producer | None = None
        if system:
            source = FromFolder if system.declaration.kind == "folder" else InProcess
            self._produce = source(system, stimuli, self._presenter)

    @cached_property
    def _probed(self) -> list[tuple[Stimulus, Returned | None]]:
        """A fault is left for the item that meets it, so that one condition's fails no other."""
        if not len(self._stimuli.design.mask_utterances):
            raise SuiteError("no test utterance has the 0.4 s of speech that STOI needs. Use longer ones.")
        probed = []
        for condition, stimulus in self._stimuli.probes() if self._produce else ():
            returned = None
            with suppress(MaskbenchError):
                assert self._produce
                self._produce.prepare(condition)
                returned = self._produce(stimulus)
            probed.append((stimulus, returned))
        return probed

    def probes(self, progress: Progress) -> Floats:
        progress("preparing")
        return np.array([sketch(r.values) if r else np.full(SIZE, np.nan) for _, r in self._probed])

    @cached_property
    def _outputs(self) -> Outputs:
        outputs = Outputs(self._stimuli.suite, self._options, self._presenter)
        outputs.measure_delay([(stimulus, returned) for stimulus, returned in self._probed if returned])
        return outputs

    def run(self, condition: Condition, progress: Progress) -> tuple[Record, list[Example]]:
        suite, design = self._stimuli.suite, self._stimuli.design
        probes = self.probes(progress)
        if self._produce:
            self._produce.prepare(condition)
        outputs = self._outputs
        measures = Measures(self._stimuli, condition, self._options.threshold, self._scorer, self._metrics)
        shown = example_utterances(design) if condition.name == example_condition(design) else []
        examples, first, rates, seconds, audio_seconds = [], None, set(), 0.0, 0.0

        for count, stimulus in enumerate(self._stimuli.for_masks(condition), 1):
            progress(f"utterance {count} of {len(design.mask_utterances)}")
            with located(f"utterance {stimulus.index + 1}", [suite.roles.test[stimulus.index]]):
                if self._produce:
                    returned = self._produce(stimulus)
                    output = outputs.read(stimulus, returned)
                    first = first or (stimulus, returned)
                    rates.add(returned.rate)
                    seconds += returned.seconds or 0
                else:
                    everything = slice(0, len(stimulus.mix.mixture))
                    output = Output(stimulus.mix.mixture, 0, everything, np.ones_like(stimulus.ideal), True)
                derived = measures.add(stimulus, output)
            audio_seconds += len(output.waveform) / suite.signal.rate
            if stimulus.index in shown:
                examples.append((stimulus, output, derived))

        fields = measures.fields()
        fields["totals"]["output_delay_ms"] = 1000 * abs(outputs.delay_seconds)
        if seconds:
            fields["totals"][TIMING] = seconds / audio_seconds
        carried = "hit_minus_fa" in fields["values"] and not self._presenter.on_suite_grid
        record = Record(
            system=self._name,
            condition=condition.name,
            repeatable=not first or self._repeats(*first),
            probes=probes if self._produce else None,
            delay_seconds=outputs.delay_seconds,
            output_rate=min(rates, default=suite.signal.rate),
            note="mask carried onto the suite's grid, which smooths isolated errors" if carried else "",
            **fields,
        )
        return record, [self._example(*example, measures.threshold) for example in examples]

    def _repeats(self, stimulus: Stimulus, returned: Returned) -> bool:
        assert self._produce
        with located(f"utterance {stimulus.index + 1}", [self._stimuli.suite.roles.test[stimulus.index]]):
            return same_outputs(sketch(returned.values), sketch(self._produce(stimulus).values))

    def _example(
        self, stimulus: Stimulus, output: Output, derived: Bools, threshold: float | None
    ) -> Example:
        truth = (
            {"clean": _pcm(stimulus.mix.speech), "ideal": stimulus.ideal} if self._name == UNPROCESSED else {}
        )
        mask = None if output.gains is None else output.gains > (threshold or 0)
        return Example(audio=_pcm(output.waveform), derived=derived, mask=mask, **truth)


def _pcm(samples: Floats) -> Ints:
    return np.round(samples * (32767 / max(1.0, np.abs(samples).max() / PEAK))).astype(np.int16)
