"""One row of the tables: a declaration with one value for each of its params."""

import inspect
import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, Literal

from pytest_maskbench.systems.chain import Chain
from pytest_maskbench.systems.declaration import Declaration, Options

UNPROCESSED = "unprocessed"
_ADDRESS_OR_PATH = re.compile(r" at 0x|(?<![\w.])(?:[A-Za-z]:)?[/\\]+\w")


@dataclass(frozen=True, eq=False)
class System:
    name: str
    declaration: Declaration
    arguments: Mapping[str, Any]
    parts: tuple["System", ...] = ()
    """For a chain: its front end, and its speaker model."""

    @property
    def options(self) -> Options:
        own = self.declaration.options
        if not self.parts:
            return own
        front, model = (part.options for part in self.parts)
        return replace(model, oracle=front.oracle or model.oracle, process_enrolment=own.process_enrolment)

    def is_same_row(self, other: "System") -> bool:
        return self.declaration.identity is other.declaration.identity and all(
            value is other.arguments[key] for key, value in self.arguments.items()
        )

    @property
    def task(self) -> Literal["mask", "speaker"]:
        return "speaker" if self.declaration.kind == "speaker_model" else "mask"

    @property
    def description(self) -> str:
        if not self.parts:
            return first_line_of_docs(self.declaration.target)
        front, model = self.parts
        processed = "enrolment and tests" if self.options.process_enrolment else "tests"
        return f"{model.name}, with {front.name} on its {processed}."

    @property
    def files(self) -> list[Path]:
        """What its results depend on, apart from code."""
        if self.parts:
            return [path for part in self.parts for path in part.files]
        named = [self.declaration.target] if self.declaration.kind == "folder" else self.options.depends
        return [self._locate(path) for path in named]

    def _locate(self, path: Path) -> Path:
        beside = self.declaration.file.parent / path if self.declaration.file else path
        return path if path.exists() and not beside.exists() else beside


def first_line_of_docs(target: Any) -> str:
    """A function's or a class's own, not one that it inherits from a library."""
    if isinstance(target, Path):
        return ""
    documented = target if inspect.isroutine(target) or inspect.isclass(target) else type(target)
    if getattr(documented, "__module__", None) in ("functools", None):
        return ""
    return inspect.cleandoc(documented.__doc__ or "").partition("\n")[0]


def systems_of(declaration: Declaration, name: str) -> list[System]:
    if isinstance(declaration.target, Chain):
        return _chains_of(declaration, declaration.target)
    params = declaration.options.params
    rows = []
    for values in itertools.product(*params.values()):
        arguments = dict(zip(params, values, strict=True))
        shown = ", ".join(f"{key}={_show(value, params[key])}" for key, value in arguments.items())
        rows.append(System(f"{name}({shown})" if shown else name, declaration, arguments))
    return rows


def _chains_of(declaration: Declaration, chain: Chain) -> list[System]:
    fronts, models = (
        [row for each in half.items() for row in systems_of(*each)] for half in (chain.fronts, chain.models)
    )
    given, rows = declaration.options.name, []
    for front, model in itertools.product(fronts, models):
        name = f"{front.name}+{model.name}"
        if given:
            name = given if len(fronts) == len(models) == 1 else f"{given}({name})"
        rows.append(System(name, declaration, {}, (front, model)))
    return rows


def _show(value: Any, among: Any) -> str:
    """Short, the same in every process, and free of local paths."""
    text = _text(value)
    unusable = not text or not text.isprintable() or _ADDRESS_OR_PATH.search(text)
    if unusable or list(map(_text, among)).count(text) > 1:
        return f"#{[other is value for other in among].index(True) + 1}"
    # pytest reads a square bracket in an item's name as the start of its condition.
    return text.replace("[", "(").replace("]", ")")


def _text(value: Any) -> str:
    if isinstance(value, os.PathLike) or (isinstance(value, str) and PurePath(value).is_absolute()):
        return PurePath(value).name
    return str(getattr(value, "__name__", value))
