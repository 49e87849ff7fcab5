"""One mask estimator, enhancer or folder of outputs on one condition: produce, align and measure."""

from typing import Any

from pytest_maskbench.arrays import Floats
from pytest_maskbench.errors import SuiteError
from pytest_maskbench.metrics.waveform.derived import derived_mask_of
from pytest_maskbench.pipelines.enhancement.enhancement import Enhancement
from pytest_maskbench.pipelines.enhancement.instruments import Instruments
from pytest_maskbench.pipelines.enhancement.kept_audio import KeptAudio
from pytest_maskbench.pipelines.enhancement.measuring import Measuring
from pytest_maskbench.pipelines.enhancement.outputs import Output
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.clips import clip_of
from pytest_maskbench.results.evidence import Example, example_utterances
from pytest_maskbench.results.model import Record
from pytest_maskbench.results.part import Part
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.system import UNPROCESSED, System


class EnhancementPipeline:
    """Without a system, it measures the unprocessed mixtures."""

    def __init__(
        self,
        system: System | None,
        stimuli: Stimuli,
        instruments: Instruments,
        kept: KeptAudio | None,
        *,
        examples: bool,
    ) -> None:
        if not len(stimuli.design.mask_utterances):
            raise SuiteError("no test utterance has the 0.4 s of speech that STOI needs. Use longer ones.")
        self._name = system.name if system else UNPROCESSED
        self._threshold = system.options.threshold if system else None
        self._stimuli, self._instruments, self._kept = stimuli, instruments, kept
        self._examples = examples
        with_masks = any(measure.reads == "mask" for measure in instruments.selection.measures)
        self._system = Enhancement(system, stimuli, with_masks=with_masks) if system else None

    def probes(self, progress: Progress) -> Floats:
        assert self._system
        progress("preparing")
        return self._system.probes

    def run(self, condition: Condition, progress: Progress) -> Part:
        design, stimuli = self._stimuli.design, self._stimuli.for_masks(condition)
        measuring = Measuring(self._stimuli, self._instruments, self._threshold, condition)
        facts: dict[str, Any] = {"output_rate": self._stimuli.suite.signal.rate, "note": ""}
        shown = example_utterances(design, condition.name) if self._examples else []
        examples = []
        progress("preparing")
        if self._kept:
            self._kept.clear(self._name, condition.name)
        if self._system:
            outputs = self._system.outputs(condition, stimuli, facts)
        else:
            outputs = (Output.unprocessed(stimulus.truth) for stimulus in stimuli)
        for count, output in enumerate(outputs, 1):
            progress(f"utterance {count} of {len(design.mask_utterances)}")
            measuring.add(output)
            if self._kept:
                self._kept.save(self._name, condition.name, output)
            if output.observation.truth.index in shown:
                examples.append(output)
        fields = measuring.finish()
        fields["note"] = "; ".join(filter(None, [facts.pop("note"), fields["note"]]))
        return Part(
            record=Record(system=self._name, condition=condition.name, **facts, **fields),
            examples=[self._example(output, measuring.threshold) for output in examples],
            details=measuring.details(f"{self._name}[{condition.name}]"),
        )

    def _example(self, output: Output, threshold: float | None) -> Example:
        seen = output.observation
        audio, derived = clip_of(seen.waveform, seen.rate), seen.shared(derived_mask_of)
        truth = (
            {}
            if self._system
            else {"clean": clip_of(seen.truth.speech, seen.rate), "ideal": seen.truth.ideal}
        )
        mask = None if output.gains is None else output.gains > (threshold or 0)
        return Example(audio=audio, derived=derived, mask=mask, **truth)
