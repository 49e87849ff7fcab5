"""A measure declared with `@mb.metric`."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from pytest_maskbench.arrays import as_array
from pytest_maskbench.errors import InputError, MaskbenchError, SystemFailure
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Components, Measure
from pytest_maskbench.metrics.observation import Observation
from pytest_maskbench.systems.declaration import Declaration
from pytest_maskbench.systems.faults import guarded
from pytest_maskbench.systems.instance import one_for_each
from pytest_maskbench.systems.system import first_line_of_docs


class UserMetric:
    def __init__(self, declaration: Declaration, name: str) -> None:
        self._declaration, self.name = declaration, name
        directions = declaration.options.metric["direction"]
        self._names = [f"{name}_{key}" for key in directions] if isinstance(directions, Mapping) else [name]
        self.sample: Components = {}
        """Its values on one unprocessed mixture, which change when its behaviour does."""

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads its own model."""
        return {key: value for key, value in vars(self).items() if key != "_function"}

    def measure(self, samples: Iterable[Observation]) -> Measure:
        """Only calling it shows which numbers it gives, so it is tried on the first sample that it takes."""
        for seen in samples:
            with suppress(MaskbenchError):
                (self.sample,) = self._numbers([seen])
                self._names = list(self.sample)
                break
        metrics = tuple(map(self._metric, self._names))
        return Measure(
            self.name, metrics, lambda _setting: self._take, batch=self._declaration.options.batch or 1
        )

    def _metric(self, name: str) -> Metric:
        if not re.fullmatch(r"[A-Za-z_][\w.]*", name):
            raise InputError(f"mb.metric: the name {name!r} is not one word. Choose another with name=.")
        declared = dict(self._declaration.options.metric)
        if isinstance(directions := declared["direction"], Mapping):
            key = name.removeprefix(f"{self.name}_")
            if self.sample and key not in directions:
                raise InputError(f"mb.metric {self.name}: direction has nothing for {key!r}.")
            declared["direction"] = directions.get(key, "none")
        try:
            return Metric(
                name=name,
                label=name,
                meaning=first_line_of_docs(self._declaration.target) or "A measure of the project's own.",
                lowest=None,
                highest=None,
                resolution=0,
                role="described" if declared["direction"] == "none" else "headline",
                prominent=True,
                built_in=False,
                **declared,
            )
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"mb.metric {name}: {first['loc'][0]}: {first['msg']}.") from None

    @cached_property
    def _function(self) -> Callable[..., Any] | SystemFailure:
        """A class that cannot be built is not tried again."""
        target = self._declaration.target
        try:
            return guarded(f"{target.__name__}() ", target) if inspect.isclass(target) else target
        except SystemFailure as failure:
            return failure

    def _take(self, batch: Sequence[Observation]) -> list[Components]:
        taken = self._numbers(batch)
        if any(set(numbers) != set(self._names) for numbers in taken):
            raise InputError(
                "it gave other numbers than on an unprocessed mixture. Return the same keys each time."
            )
        return taken

    def _numbers(self, batch: Sequence[Observation]) -> list[Components]:
        function = self._function
        if isinstance(function, SystemFailure):
            raise function
        columns: dict[str, Any] = {
            "clean": [seen.clean.copy() for seen in batch],
            "processed": [seen.processed.copy() for seen in batch],
            "mixture": [seen.mixture.copy() for seen in batch],
            "text": [seen.truth.text for seen in batch],
        }
        in_batches = bool(self._declaration.options.batch)
        given = columns if in_batches else {name: column[0] for name, column in columns.items()}
        # A PyTorch module hides its parameters behind `forward`.
        parameters = inspect.signature(getattr(function, "forward", function)).parameters
        wanted = {name: given[name] for name in ("mixture", "text") if name in parameters}
        returned = guarded("", partial(function, **wanted), given["clean"], given["processed"], batch[0].rate)
        return list(map(self._named, one_for_each(returned, len(batch)) if in_batches else [returned]))

    def _named(self, returned: Any) -> Components:
        if isinstance(returned, Mapping) and returned:
            return {f"{self.name}_{key}": _number(value) for key, value in returned.items()}
        return {self.name: _number(returned)}


def _number(returned: Any) -> float:
    value = as_array(returned, "its value")
    if value.size != 1 or value.dtype.kind == "c" or abs(value.item()) > np.finfo(np.float32).max:
        raise InputError(f"it gave {value.dtype.name} of shape {value.shape}, expected one real number.")
    return float(value.item())
