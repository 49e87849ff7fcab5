"""A user's system, built and fitted once, with its faults turned into messages."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from pytest_maskbench.errors import DataError, InputError, MaskbenchError, SystemFailure
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.system import System
from pytest_maskbench.threads import users_threads

# Their `fit` starts a training run with arguments of their own.
FRAMEWORKS = {"fastai", "keras", "lightning", "pytorch_lightning", "sklearn", "tensorflow", "tf_keras"}


def guarded(what: str, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Call users' code. Whatever it raises becomes the cause of a SystemFailure."""
    __tracebackhide__ = True
    try:
        with users_threads():
            return function(*arguments, **keywords)
    except (Exception, SystemExit) as error:
        if type(error).__module__ in ("bdb", "_pytest.outcomes"):
            raise
        mistaken = any(
            word in str(error) for word in ("'Mixture'", "Mixture,", "not Mixture", "'Audio'", "not Audio")
        )
        hint = ". A system is given an object, not a tensor: the waveform is its .samples" if mistaken else ""
        ours = f"{what}raised {type(error).__name__}"
        raise SystemFailure(f"{ours}: {error}{hint}", ours + hint) from error


@contextmanager
def located(where: str, utterances: Sequence[Utterance] = ()) -> Iterator[None]:
    """Says where a system failed, and keeps its own exception as the cause."""
    try:
        yield
    except (InputError, DataError, SystemFailure) as error:
        placed = SystemFailure(f"{where}: {error}", f"{where}: {error.publishable}")
        for note in getattr(error, "__notes__", ()):
            placed.add_note(note)
        if utterances:
            placed.add_note(f"The audio is {', '.join(u.recording.id for u in utterances)}.")
        raise placed from (error.__cause__ if isinstance(error, SystemFailure) else None)


class Instance:
    def __init__(self, system: System, training: Callable[[], Sequence[Any]]) -> None:
        self.system = system
        self._training = training
        self._object: Any = None
        self._failure: MaskbenchError | None = None
        self._keywords = {} if inspect.isclass(system.declaration.target) else system.arguments

    def prepare(self) -> None:
        """Build and fit, the first time. A failure is raised again, without another try."""
        if self._failure:
            raise self._failure
        if self._object is None:
            try:
                self._object = self._built_and_fitted()
            except SystemFailure as failure:
                self._failure = failure
                raise

    def _built_and_fitted(self) -> Any:
        _seed_global_generators()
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
        return guarded("", self._object, given, **self._keywords)

    def call(self, method: str, *arguments: Any) -> Any:
        return guarded(f"{method}() ", getattr(self._object, method), *arguments)


def _has_own(built: Any, method: str) -> bool:
    owner = next((cls for cls in type(built).__mro__ if method in vars(cls)), None)
    return owner is not None and owner.__module__.partition(".")[0] not in FRAMEWORKS


def _seed_global_generators() -> None:
    """So that every worker builds and fits the same model, whatever ran before it."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
