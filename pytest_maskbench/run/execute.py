"""Running any system on any condition of one suite, keeping what the items have in common."""

import gc
from collections.abc import Iterator

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.cache.store import source_digest
from pytest_maskbench.errors import DataError
from pytest_maskbench.pipelines.chain import ChainPipeline
from pytest_maskbench.pipelines.enhancement.instruments import Instruments
from pytest_maskbench.pipelines.enhancement.kept_audio import KeptAudio
from pytest_maskbench.pipelines.enhancement.pipeline import EnhancementPipeline
from pytest_maskbench.pipelines.speaker.pipeline import SpeakerPipeline
from pytest_maskbench.progress import Progress
from pytest_maskbench.results.part import Part
from pytest_maskbench.run.plan import Request
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.systems.system import System
from pytest_maskbench.threads import one_thread

Pipeline = EnhancementPipeline | SpeakerPipeline | ChainPipeline


class _NotWorthKeeping(Exception):
    """Holds a part in which a measure failed, perhaps only this time."""


class Executor:
    def __init__(self, request: Request) -> None:
        self._request, self._stimuli = request, request.stimuli
        self._instruments = Instruments(request.selection, request.stimuli)
        self._kept = KeptAudio(request.keep_audio, request.stimuli) if request.keep_audio else None
        self._pipelines: dict[System | None, Pipeline] = {}

    def probes(self, system: System, progress: Progress) -> Floats:
        """What the system makes of a few utterances, in brief."""
        with one_thread():
            return self._pipeline(system).probes(progress)

    def run(self, system: System | None, condition: Condition, progress: Progress) -> Part:
        """Without a system, it gives the unprocessed row, which is the same in every run, and so is kept."""
        metrics = self._request.selection.metrics.values()
        if system or self._kept or not all(metric.built_in for metric in metrics):
            return self._run(system, condition, progress)

        def entries() -> Iterator[dict[str, object]]:
            part = self._run(None, condition, progress)
            if part.details:
                raise _NotWorthKeeping(part)
            yield {"json": np.frombuffer(part.model_dump_json().encode(), np.uint8)}

        code = source_digest("reference", "results", "pipelines")
        # The fingerprint leaves out the order of the conditions, and what the speakers say.
        texts = [utterance.recording.text for utterance in self._stimuli.suite.roles.test]
        settings = repr((self._request.wants_evidence, list(metrics), self._stimuli.design.conditions, texts))
        try:
            stored = self._stimuli.cached(("unprocessed", condition.name, code, settings), entries)
        except _NotWorthKeeping as failed:
            return failed.args[0]
        return Part.model_validate_json(stored.read(0)["json"].tobytes())

    def release(self, system: System | None) -> None:
        """Let go of a system's model, since those of a sweep would together fill a GPU."""
        if self._pipelines.pop(system, None):
            gc.collect()

    def _run(self, system: System | None, condition: Condition, progress: Progress) -> Part:
        with one_thread():
            return self._pipeline(system).run(condition, progress)

    def _pipeline(self, system: System | None) -> Pipeline:
        if system not in self._pipelines:
            for path in system.files if system else ():
                if not path.exists():
                    raise DataError(
                        f"{path} does not exist. A relative path starts at the file that names it."
                    )
            self._pipelines[system] = (
                (ChainPipeline if system.parts else SpeakerPipeline)(system, self._stimuli)
                if system and system.task == "speaker"
                else EnhancementPipeline(
                    system,
                    self._stimuli,
                    self._instruments,
                    self._kept,
                    examples=self._request.wants_evidence,
                )
            )
        return self._pipelines[system]
