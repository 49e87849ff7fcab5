"""What was asked for on the command line and in the ini file, checked."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import pytest

from pytest_maskbench.errors import InputError, MaskbenchError
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.metrics.mask.mean_field import MEAN_FIELD
from pytest_maskbench.metrics.selection import require_installed, select
from pytest_maskbench.metrics.waveform.whisper_model import without_folder
from pytest_maskbench.plugin import options
from pytest_maskbench.results.model import GateSettings
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.run.plan import Request, refuse_audio_in_results
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import BUILT_IN, load_suite


class WorkerInput(TypedDict):
    """What the controller tells every worker. Built-in types only: it crosses to other machines."""

    refusal: str | None
    """Why no work should start."""
    stamps: dict[str, str]
    """Of the saved items that may be reused, by entry name."""


class Settings:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        default_output = config.invocation_params.dir / options.DEFAULT_OUTPUT
        self.output = options.path(config, "maskbench_out") or default_output
        self.baseline = options.path(config, "maskbench_baseline")
        self.updates_baseline: bool = config.getoption("maskbench_update_baseline")
        self.resumes = bool(options.value(config, "maskbench_resume"))
        self.shard = _parse_shard(options.value(config, "maskbench_shard"))
        self.gates = Gates(
            GateSettings(
                thresholds=options.values(config, "maskbench_gate"),
                tolerances=options.values(config, "maskbench_tolerance"),
                on_disagreement=bool(options.value(config, "maskbench_fail_on_disagreement")),
                baseline=self.from_root(self.baseline) if self.baseline else None,
                baseline_is_outside=not self._is_inside(self.baseline) if self.baseline else False,
            )
        )
        self.for_workers = getattr(config, "workerinput", {}).get("maskbench") or WorkerInput(
            refusal=None, stamps={}
        )
        self._keep_audio = options.path(config, "maskbench_keep_audio")
        refuse_audio_in_results(self._keep_audio, self.output)
        self.provenance = provenance_of(config.rootpath)
        if self.updates_baseline and not self.baseline:
            raise InputError("--maskbench-update-baseline needs --maskbench-baseline=FILE, or its ini key.")
        if self.updates_baseline and self.shard:
            raise InputError("A shard cannot be a baseline. Use maskbench merge --update-baseline.")

    def from_root(self, path: Path) -> str:
        """A path as results may record it: from the project's root, or else only its last part."""
        root = self.config.rootpath.resolve()
        return path.resolve().relative_to(root).as_posix() if self._is_inside(path) else path.name

    def _is_inside(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.config.rootpath.resolve())

    @cached_property
    def suite_argument(self) -> str:
        name = options.value(self.config, "maskbench_suite") or "demo"
        return name if name in BUILT_IN else str(options.path(self.config, "maskbench_suite"))

    @cached_property
    def request(self) -> Request:
        """Without the project's own metrics, which are known only after collection."""
        asked = options.values(self.config, "maskbench_metric")
        asked += [MEAN_FIELD.name] if options.value(self.config, "maskbench_mean_field") else []
        require_installed(asked)
        suite = load_suite(self.suite_argument, options.path(self.config, "maskbench_data"))
        selection = select(suite.settings.metrics, asked, suite.signal.rate)
        evidence = bool(options.value(self.config, "maskbench_evidence"))
        return Request(Stimuli(suite), selection, evidence, self._keep_audio)

    def command(self, target: str) -> str:
        """What runs one system again."""
        suite = self.request.stimuli.suite.built_in or self.from_root(Path(self.suite_argument))
        asked = (
            f"--maskbench-metric={without_folder(name)}"
            for name in options.values(self.config, "maskbench_metric")
        )
        return shlex.join(["pytest", "--maskbench", f"--maskbench-suite={suite}", *asked, target])


def _parse_shard(text: str) -> tuple[int, int] | None:
    if not text:
        return None
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--maskbench-shard is {text!r}, expected I/N with I from 1 to N, such as 2/3.")
    return int(match[1]), int(match[2])


@contextmanager
def as_usage_error() -> Iterator[None]:
    try:
        yield
    except MaskbenchError as error:
        raise pytest.UsageError(str(error)) from None
