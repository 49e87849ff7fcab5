"""The decorators. Each takes a function, a class or an instance, and returns it unchanged."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict, TypeVar, Unpack, get_args, overload

from pytest_maskbench.errors import InputError
from pytest_maskbench.limits import LONGEST_DELAY_S
from pytest_maskbench.systems.chain import Chain
from pytest_maskbench.systems.declaration import Declaration, Kind, Norm, Options, declare, declared

if TYPE_CHECKING:
    from pytest_maskbench.dsp.grid import Grid

T = TypeVar("T")
Direction = Literal["higher", "lower", "none"]
PathLike = str | os.PathLike[str]


class _Shared(TypedDict, total=False):
    name: str
    rate: int
    batch: int
    params: Mapping[str, Iterable[Any]]
    depends: PathLike | Iterable[PathLike]


class _MaskOptions(_Shared, total=False):
    oracle: bool
    grid: "Grid"
    threshold: float


class _EnhancerOptions(_Shared, total=False):
    oracle: bool
    grid: "Grid"
    delay: float


class _SpeakerOptions(_Shared, total=False):
    oracle: bool
    llr: bool
    norm: Norm
    cohort_size: int
    calibrate: bool


class _FolderOptions(TypedDict, total=False):
    name: str
    rate: int
    oracle: bool
    grid: "Grid"
    threshold: float
    delay: float


class _Decorator(Protocol):
    def __call__(self, target: T, /) -> T: ...


@overload
def mask_estimator(target: T, /, **options: Unpack[_MaskOptions]) -> T: ...
@overload
def mask_estimator(**options: Unpack[_MaskOptions]) -> _Decorator: ...
def mask_estimator(target: Any = None, /, **options: Any) -> Any:
    """Benchmark something that maps a `Mixture` to a mask of shape (channels, frames).

    name: its row in the tables. rate: the rate that it works at, in Hz.
    grid: `STFT(...)` or `Gammatone(...)`; by default the suite's.
    threshold: the gain above which a soft mask counts as keeping a unit; by default, its best.
    batch: it takes a list of up to this many mixtures, and returns a list.
    params: lists of keyword arguments; each combination is a row.
    depends: files, such as weights, whose change makes a saved result stale.
    oracle: it receives `mixture.oracle`, and is ranked only among oracles.
    """
    return _decorate("mask_estimator", target, _checked("mask_estimator", options, _MaskOptions))


@overload
def enhancer(target: T, /, **options: Unpack[_EnhancerOptions]) -> T: ...
@overload
def enhancer(**options: Unpack[_EnhancerOptions]) -> _Decorator: ...
def enhancer(target: Any = None, /, **options: Any) -> Any:
    """Benchmark something that maps a `Mixture` to a waveform at the same rate.

    delay: how late the output is, in seconds; by default it is measured.
    The other options are those of `mask_estimator`.
    """
    return _decorate("enhancer", target, _checked("enhancer", options, _EnhancerOptions))


@overload
def speaker_model(target: T, /, **options: Unpack[_SpeakerOptions]) -> T: ...
@overload
def speaker_model(**options: Unpack[_SpeakerOptions]) -> _Decorator: ...
def speaker_model(target: Any = None, /, **options: Any) -> Any:
    """Benchmark something that maps `Audio` to a vector, or that has `enroll` and `score` methods.

    llr: its scores are log-likelihood ratios. calibrate: make them so, on background speakers.
    norm: "z", "t", "h", "s" or "as" score normalisation. cohort_size: how many "as" keeps.
    The other options are those of `mask_estimator`.
    """
    return _decorate("speaker_model", target, _checked("speaker_model", options, _SpeakerOptions))


def folder(path: PathLike, /, **options: Unpack[_FolderOptions]) -> Path:
    """Benchmark a folder of audio or masks made from the mixtures of `maskbench export`.

    A relative path starts at the file that names it. The options are those of `mask_estimator`
    and `enhancer`; `rate` and `grid` describe masks, since audio files state their own rate.
    """
    location = Path(path)
    declare("folder", location, _checked("folder", options, _FolderOptions))
    return location


def chain(front: Any, model: Any, /, *, name: str | None = None, process_enrolment: bool = False) -> Chain:
    """Benchmark a speaker model behind a mask estimator or an enhancer, against the model alone.

    Both are decorated already, and keep their options. There is a row for each combination of their params.
    name: its row; by default FRONT+MODEL.
    process_enrolment: enrolment passes through the front end too, and not only the tests.
    """
    made = Chain(_half(front, "first", "mask_estimator", "enhancer"), _half(model, "second", "speaker_model"))
    options = _checked("chain", {"name": name}, _Shared)
    declare("speaker_model", made, replace(options, process_enrolment=bool(process_enrolment)))
    return made


def _half(target: Any, place: str, *kinds: Kind) -> dict[Declaration, str]:
    found = {declaration: name for declaration, name in declared(target).items() if declaration.kind in kinds}
    if not found or isinstance(target, Chain):
        hint = " A folder has no outputs for the speaker conditions." if isinstance(target, Path) else ""
        raise InputError(
            f"mb.chain: the {place} argument must be a function, a class or an instance decorated with "
            f"{' or '.join(f'mb.{kind}' for kind in kinds)}, and "
            f"{getattr(target, '__name__', type(target).__name__)} is not.{hint}"
        )
    return found


def metric(
    *,
    direction: Direction | Mapping[str, Direction],
    name: str | None = None,
    unit: str = "",
    tolerance: float = 0.0,
    version: int = 1,
    batch: int | None = None,
) -> _Decorator:
    """Add a measure `f(clean, processed, rate) -> float`, taken on each utterance of every mask system.

    It also receives `mixture=` and `text=` if it has parameters of those names. It may return a dict of
    numbers, each a metric called NAME_KEY. A class is built once, and then called.

    direction: which way is better: "higher", "lower" or "none", or a dict with one for each key.
    tolerance: the loss that a baseline gate lets through.
    version: raise it when the measure changes, so that old values are not compared with new.
    batch: it takes lists of up to this many utterances, and returns a list.
    """
    for each in direction.values() if isinstance(direction, Mapping) else [direction]:
        if each not in get_args(Direction):
            raise InputError(f"mb.metric: direction is {each!r}, expected 'higher', 'lower' or 'none'.")
    declared = {"direction": direction, "unit": unit, "tolerance": tolerance, "version": version}
    options = _checked("metric", {"name": name, "batch": batch}, _Shared)
    return _decorate("metric", None, replace(options, metric=declared))


def _decorate(kind: Kind, target: Any, options: Options) -> Any:
    def decorator(target: T) -> T:
        if not (callable(target) or hasattr(target, "enroll")):
            hint = f" To name a system, write name={target!r}." if isinstance(target, str) else ""
            raise InputError(f"mb.{kind} takes a function, a class or a callable instance.{hint}")
        declare(kind, target, options)
        return target

    return decorator if target is None else decorator(target)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "name": (lambda v: isinstance(v, str) and v.isprintable() and bool(v.strip()), "one line of text"),
    "rate": (lambda v: _is_number(v) and v == int(v) and 4000 <= v <= 192_000, "4000 to 192000 Hz"),
    "grid": (lambda v: hasattr(v, "apply") and not isinstance(v, type), "mb.STFT(...) or mb.Gammatone(...)"),
    "threshold": (lambda v: _is_number(v) and v >= 0, "a gain of 0 or more"),
    "delay": (lambda v: _is_number(v) and abs(v) <= LONGEST_DELAY_S, "seconds, at most 0.5"),
    "norm": (lambda v: v in get_args(Norm), "'z', 't', 'h', 's' or 'as'"),
    "batch": (lambda v: isinstance(v, Integral) and int(v) >= 1, "1 or more"),
    "cohort_size": (lambda v: isinstance(v, Integral) and int(v) >= 2, "2 or more"),
    "params": (
        lambda v: isinstance(v, Mapping) and all(_is_list(values) for values in v.values()),
        "a list of values for each argument, such as {'floor_db': [3, 6]}",
    ),
}


def _is_list(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str | Mapping) and len(values) > 0


def _checked(kind: str, given: Mapping[str, Any], allowed: type) -> Options:
    options = {key: value for key, value in given.items() if value is not None}
    for key, value in options.items():
        if key not in allowed.__annotations__:
            raise InputError(f"mb.{kind} has no option {key!r}. It has {', '.join(allowed.__annotations__)}.")
        if key in _RULES and not _RULES[key][0](value):
            raise InputError(f"mb.{kind}: {key} is {value!r}, expected {_RULES[key][1]}.")
    grid_rate = getattr(options.get("grid"), "rate", None)
    if rate := options.get("rate", grid_rate):
        if grid_rate not in (None, rate):
            raise InputError(f"mb.{kind}: rate is {rate}, but its grid's rate is {grid_rate}.")
        options["rate"] = int(rate)
    depends = options.get("depends", ())
    options["depends"] = tuple(map(Path, [depends] if isinstance(depends, str | os.PathLike) else depends))
    options["params"] = {key: list(values) for key, values in options.get("params", {}).items()}
    return Options(**options)
