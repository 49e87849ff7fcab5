"""The suite file: its keys, their defaults and their limits."""

from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from pytest_maskbench.errors import SuiteError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.registry import CATALOG

MAX_BYTES = 1_000_000
MAX_NESTING = 20
BUILT_IN_NOISES = ("babble", "ssn", "modulated")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) or value is None else [value]


def _portable(value: Any) -> Any:
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a path cannot hold a NUL character")
    return value.replace("\\", "/") if isinstance(value, str) else value


Location = Annotated[str, BeforeValidator(_portable), Field(min_length=1)]
Decibels = Annotated[float, Field(ge=-60, le=60)]
OneOrMany = BeforeValidator(_as_list)


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = cls._from_word(given)
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggestion(str(key), cls.model_fields)}")
        return given

    @classmethod
    def _from_word(cls, word: str) -> Any:
        return word


class Corpus(_Section):
    path: Location
    layout: str | None = None
    noisy: Location | None = None
    text: Location | None = None

    @classmethod
    def _from_word(cls, word: str) -> Any:
        return {"path": word}


class Noise(_Section):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    path: Location | None = None

    @classmethod
    def _from_word(cls, word: str) -> Any:
        if word not in BUILT_IN_NOISES:
            raise ValueError(
                f"unknown noise {word!r}. {suggestion(word, BUILT_IN_NOISES)} "
                "For a recording, write {name: cafe, path: cafe.wav}."
            )
        return {"name": word}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.path is None and self.name not in BUILT_IN_NOISES:
            raise ValueError(f"the noise {self.name!r} needs a path")
        if self.path is not None and self.name in BUILT_IN_NOISES:
            raise ValueError(f"{self.name!r} is a built-in noise. Give the recording another name")
        return self


class GridSettings(_Section):
    channels: int = Field(default=64, ge=2, le=512)
    low: float = Field(default=50, gt=0)
    high: float | None = Field(default=None, gt=0)


class SuiteFile(_Section):
    name: str = ""
    speech: Corpus
    background: Corpus | None = None
    utterances_per_speaker: int | None = Field(None, ge=1)
    enrolment_utterances: int = Field(10, ge=0)
    text_dependent: bool = False
    trials: Location | None = None
    trial_columns: str | None = None
    noises: Annotated[list[Noise] | None, OneOrMany] = None
    snrs_db: Annotated[list[Decibels], OneOrMany] = [-5, 0, 5]
    conditions: Annotated[list[str] | None, OneOrMany] = None
    speaker_conditions: Annotated[list[str] | None, OneOrMany] = None
    rooms: Annotated[list[Location], OneOrMany] = []
    metrics: Annotated[list[str] | None, OneOrMany] = None
    rate: int = Field(16_000, ge=8000, le=48_000)
    grid: GridSettings = GridSettings()
    criterion_db: Decibels = -5
    level_dbfs: float = Field(-26, ge=-80, le=-6)
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for metric in self.metrics or ():
            if metric not in CATALOG:
                raise ValueError(f"metrics: unknown metric {metric!r}. {suggestion(metric, CATALOG)}")
        if not self.grid.low < self.high <= self.rate / 2:
            raise ValueError(f"grid: low must be below high, and high at most {self.rate / 2:g} Hz")
        if self.trials and (self.text_dependent or self.utterances_per_speaker):
            raise ValueError(
                "trials fixes the test utterances. Remove text_dependent and utterances_per_speaker"
            )
        return self

    @property
    def high(self) -> float:
        return self.grid.high or min(8000.0, self.rate / 2)


def read_suite_file(path: Path) -> SuiteFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SuiteError(f"{path} is larger than the 1 MB that a suite file may be.")
        return parse_suite(path.read_bytes(), str(path))
    except OSError as error:
        raise SuiteError(f"Cannot read the suite {path}: {error.strerror}.") from None


def parse_suite(content: bytes, where: str) -> SuiteFile:
    try:
        _refuse_deep_nesting(content, where)
        given = yaml.load(content, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise SuiteError(f"{where}{line} is not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise SuiteError(f"{where} should hold keys and values, such as 'speech: corpus/eval'.")
    return checked_settings(given, where)


def checked_settings(given: dict[str, Any], where: str) -> SuiteFile:
    try:
        return SuiteFile.model_validate(given)
    except ValidationError as error:
        problems = (
            ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            for problem in error.errors()[:5]
        )
        raise SuiteError(f"{where}: " + "\n".join(problems)) from None


class _Loader(yaml.BaseLoader):
    """Leaves every value as text for the schema to read, so that `010` and `no` stay as written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return {key: value for key, value in mapping.items() if value not in ("", "null", "~")}


def _refuse_deep_nesting(content: bytes, where: str) -> None:
    depth = 0
    for event in yaml.parse(content, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise SuiteError(f"{where} is nested more than {MAX_NESTING} levels deep.")
