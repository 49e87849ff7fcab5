"""Runs any system on any condition of one suite, keeping what the items have in common."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.cache.store import source_digest
from pytest_maskbench.metrics.registry import listed_metrics
from pytest_maskbench.pipelines.enhancement.measuring import Scorer
from pytest_maskbench.pipelines.enhancement.pipeline import EnhancementPipeline
from pytest_maskbench.pipelines.enhancement.reference_scores import reference_scorer
from pytest_maskbench.pipelines.speaker.pipeline import SpeakerPipeline
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.part import Part
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.systems.system import System
from pytest_maskbench.systems.user_metric import UserMetric
from pytest_maskbench.threads import one_thread


class Runner:
    def __init__(self, stimuli: Stimuli, user_metrics: Sequence[UserMetric], *, evidence: bool) -> None:
        self._stimuli = stimuli
        self._user_metrics = user_metrics
        self._evidence = evidence
        self._tasks: dict[System, EnhancementPipeline | SpeakerPipeline] = {}

    def probes(self, system: System, progress: Progress) -> Floats:
        """What the system makes of a few utterances, in brief."""
        with one_thread():
            return self._task(system).probes(progress)

    def run(self, system: System, condition: Condition, progress: Progress) -> Part:
        with one_thread():
            task = self._task(system)
            if isinstance(task, SpeakerPipeline):
                return Part(record=task.run(condition, progress))
            return self._part(task, condition, progress)

    def _task(self, system: System) -> EnhancementPipeline | SpeakerPipeline:
        if system not in self._tasks:
            self._tasks[system] = (
                self._mask_task(system) if system.task == "mask" else SpeakerPipeline(system, self._stimuli)
            )
        return self._tasks[system]

    def unprocessed(self, condition: Condition, progress: Progress) -> Part:
        """It is the same in every run, so it is cached, unless users' code measures it."""

        def measure() -> Part:
            with one_thread():
                return self._part(
                    self._mask_task(None), condition, lambda doing: progress(f"unprocessed, {doing}")
                )

        def entries() -> Iterator[dict[str, object]]:
            yield {"json": np.frombuffer(measure().model_dump_json().encode(), np.uint8)}

        if self._user_metrics:
            return measure()
        code = source_digest("reference", "results", "pipelines")
        settings = repr(
            (self._evidence, self._stimuli.suite.settings.metrics, self._stimuli.design.conditions)
        )
        store = self._stimuli.cached(("unprocessed", condition.name, code, settings), entries)
        return Part.model_validate_json(store.read(0)["json"].tobytes())

    def _part(self, task: EnhancementPipeline, condition: Condition, progress: Progress) -> Part:
        record, examples = task.run(condition, progress)
        return Part(record=record, examples=examples if self._evidence else [])

    def _mask_task(self, system: System | None) -> EnhancementPipeline:
        return EnhancementPipeline(system, self._stimuli, self._scorer, self._user_metrics)

    @cached_property
    def _scorer(self) -> Scorer | None:
        eer = listed_metrics(self._stimuli.suite.settings.metrics).get("eer")
        return reference_scorer(self._stimuli) if eer and "mask" in eer.tasks else None
