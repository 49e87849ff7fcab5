"""What the decorators record, and how it is found again. Imports nothing heavy."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pytest_maskbench.dsp.grid import Grid

Kind = Literal["mask_estimator", "enhancer", "folder", "speaker_model", "metric"]
Norm = Literal["z", "t", "h", "s", "as"]
_DECLARED_HERE = "__maskbench__"


@dataclass(frozen=True)
class Options:
    name: str | None = None
    rate: int | None = None
    oracle: bool = False
    batch: int | None = None
    params: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    depends: Sequence[Path] = ()
    grid: "Grid | None" = None
    threshold: float | None = None
    delay: float | None = None
    llr: bool = False
    norm: Norm | None = None
    cohort_size: int = 50
    calibrate: bool = False
    process_enrolment: bool = False
    metric: Mapping[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Declaration:
    kind: Kind
    target: Any
    options: Options
    file: Path | None
    line: int
    module: str = ""
    identity: object = field(default_factory=object)
    """Shared by its copies."""


# By id, because an instance may be frozen or unhashable. Its declaration keeps it alive.
_by_target: dict[int, list[Declaration]] = {}


def declare(kind: Kind, target: Any, options: Options) -> None:
    """Record a declaration against its target and against the module that makes it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    file = frame.f_globals.get("__file__")
    declaration = Declaration(
        kind,
        target,
        options,
        Path(file).resolve() if file else None,
        frame.f_lineno,
        frame.f_globals.get("__name__", ""),
    )
    _by_target.setdefault(id(target), []).append(declaration)
    frame.f_globals.setdefault(_DECLARED_HERE, []).append(declaration)


def declarations_of(target: object) -> list[Declaration]:
    return _by_target.get(id(target), [])


def declarations_in(module: ModuleType) -> dict[Declaration, str]:
    """Those that a module makes or imports, each with the name that it goes by."""
    variables: dict[Declaration, list[str]] = {made: [] for made in vars(module).get(_DECLARED_HERE, ())}
    for variable, value in list(vars(module).items()):
        for declaration in declarations_of(value):
            variables.setdefault(declaration, []).append(variable)
    for declaration in (declaration for declaration, names in variables.items() if not names):
        # Another decorator above ours, such as torch.no_grad(), is part of the system.
        outer = vars(module).get(getattr(declaration.target, "__name__", ""))
        if (
            callable(outer)
            and inspect.unwrap(outer) is inspect.unwrap(declaration.target)
            and not declarations_of(outer)
        ):
            declaration.target = outer
    return {declaration: name_of(declaration, names) for declaration, names in variables.items()}


def name_of(declaration: Declaration, variables: Sequence[str]) -> str:
    if declaration.options.name:
        return declaration.options.name
    target = declaration.target
    own = target.name if isinstance(target, Path) else getattr(target, "__name__", type(target).__name__)
    return own if own in variables or not variables else variables[-1]


def declared(target: object) -> dict[Declaration, str]:
    """The declarations of one object, each with its name. Of those that share a name, the latest counts."""
    inner = target
    while not declarations_of(inner) and hasattr(inner, "__wrapped__"):
        inner = inner.__wrapped__
    named = {}
    for declaration in declarations_of(inner):
        variables = getattr(sys.modules.get(declaration.module), "__dict__", {})
        # A notebook also binds what a cell gave to _, _7 and so on.
        names = [name for name, value in variables.items() if value is target and not name.startswith("_")]
        # Another decorator above ours is part of the system.
        named[name_of(declaration, names)] = replace(declaration, target=target)
    return {declaration: name for name, declaration in named.items()}
