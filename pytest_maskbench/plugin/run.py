"""What was asked for on the command line and in the ini file, checked."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import pytest

from pytest_maskbench.errors import InputError, MaskbenchError
from pytest_maskbench.gates.judging import Gates
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.plugin import options
from pytest_maskbench.results.model import GateSettings
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import BUILT_IN, load_suite


class Briefing(TypedDict):
    """What the controller tells every worker. Built-in types only: it crosses to other machines."""

    refusal: str | None
    """Why no work should start."""
    stamps: dict[str, str]
    """Of the saved items that may be reused, by entry name."""


class Run:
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
        self.briefing = getattr(config, "workerinput", {}).get("maskbench") or Briefing(
            refusal=None, stamps={}
        )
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
    def stimuli(self) -> Stimuli:
        suite = load_suite(self.suite_argument, options.path(self.config, "maskbench_data"))
        if options.value(self.config, "maskbench_mean_field"):
            metrics = [*(suite.settings.metrics or CATALOG), "gamma_mean_field"]
            suite = replace(suite, settings=suite.settings.model_copy(update={"metrics": metrics}))
        return Stimuli(suite)

    @property
    def wants_evidence(self) -> bool:
        return bool(self.stimuli.suite.built_in or options.value(self.config, "maskbench_evidence"))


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
