"""A user's system, built and fitted once, with its faults turned into messages."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from pytest_maskbench.errors import InputError, SystemFailure
from pytest_maskbench.systems.faults import guarded
from pytest_maskbench.systems.seeding import seed_global_generators
from pytest_maskbench.systems.system import System

# Their `fit` starts a training run with arguments of their own.
FRAMEWORKS = {"fastai", "keras", "lightning", "pytorch_lightning", "sklearn", "tensorflow", "tf_keras"}
T = TypeVar("T")


class Once(Generic[T]):
    """Costly work on a system, done the first time. A failure is raised again, without another try."""

    def __init__(self) -> None:
        self._done: list[T] = []
        self._failure: SystemFailure | None = None

    def __call__(self, work: Callable[[], T]) -> T:
        if self._failure:
            raise self._failure
        if not self._done:
            try:
                self._done.append(work())
            except SystemFailure as failure:
                self._failure = failure
                raise
        return self._done[0]


class Instance:
    def __init__(self, system: System, training: Callable[[], Sequence[Any]]) -> None:
        self.system = system
        self._training = training
        self._object: Any = None
        self._building: Once[Any] = Once()
        self._keywords = {} if inspect.isclass(system.declaration.target) else system.arguments

    def prepare(self) -> None:
        self._object = self._building(self._built_and_fitted)

    def _built_and_fitted(self) -> Any:
        seed_global_generators()
        built = target = self.system.declaration.target
        if inspect.isclass(target):
            built = guarded(f"{target.__name__}() ", partial(target, **self.system.arguments))
        if _has_own(built, "fit"):
            guarded("fit() ", built.fit, self._training())
        return built

    def has(self, method: str) -> bool:
        return callable(getattr(self._object, method, None))

    def reset(self) -> None:
        if _has_own(self._object, "reset"):
            guarded("reset() ", self._object.reset)

    def __call__(self, given: Any) -> Any:
        self.reset()
        return guarded("", partial(self._object, **self._keywords), given)

    def each(self, batch: list[Any]) -> list[Any]:
        """An output for each input: from one call if the system takes batches."""
        if not self.system.options.batch:
            return list(map(self, batch))
        return one_for_each(self(list(batch)), len(batch))

    def call(self, method: str, *arguments: Any) -> Any:
        return guarded(f"{method}() ", getattr(self._object, method), *arguments)


def is_fitted(system: System) -> bool:
    return any(_has_own(each.declaration.target, "fit") for each in system.parts or [system])


def _has_own(target: Any, method: str) -> bool:
    classes = (target if inspect.isclass(target) else type(target)).__mro__
    owner = next((cls for cls in classes if method in vars(cls)), None)
    return owner is not None and owner.__module__.partition(".")[0] not in FRAMEWORKS


def one_for_each(returned: Any, count: int) -> list[Any]:
    """What a function with `batch=` returned, as a list."""
    try:
        found = None if isinstance(returned, str | Mapping) else len(returned)
    except TypeError:
        found = None
    if found != count:
        gave = f"a {type(returned).__name__}" if found is None else f"{found} outputs"
        raise InputError(
            f"gave {gave} for a batch of {count}. With batch=, return one for each input, in a list."
        )
    return list(returned)
