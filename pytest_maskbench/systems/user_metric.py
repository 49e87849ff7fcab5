"""A measure declared with `@mb.metric`."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from pytest_maskbench.errors import InputError
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.systems.declaration import Declaration
from pytest_maskbench.systems.system import first_line_of_docs


@dataclass(frozen=True)
class UserMetric:
    declared: Metric
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.declared.name

    @cached_property
    def takes_mixture(self) -> bool:
        return "mixture" in inspect.signature(self.function).parameters


def user_metric(declaration: Declaration, name: str) -> UserMetric:
    if name in CATALOG or not re.fullmatch(r"[A-Za-z_][\w.]*", name):
        problem = "a built-in metric's" if name in CATALOG else "not one word"
        raise InputError(f"mb.metric: the name {name!r} is {problem}. Choose another with name=.")
    try:
        declared = Metric(
            name=name,
            label=name,
            meaning=first_line_of_docs(declaration.target) or "A measure of the project's own.",
            lowest=None,
            highest=None,
            resolution=0,
            role="described" if declaration.options.metric["direction"] == "none" else "headline",
            built_in=False,
            **declaration.options.metric,
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"mb.metric {name}: {first['loc'][0]}: {first['msg']}.") from None
    return UserMetric(declared, declaration.target)
