"""A measure: its metrics, how each utterance's components are taken, and how they are pooled.

A component is pooled by its kind:

    a number             the mean over utterances
    [part, whole]        the ratio of the sums, in whole numbers
    an array of counts   named as the measure is; summed, and then given to its `fit`
    SCORES               one for each of the utterance's trials; the metric is a figure over trials

A measure with `summarise` pools its components itself, into figures that have no interval.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pytest_maskbench.arrays import Array, Floats
from pytest_maskbench.data.cache.store import ArrayStore
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.dsp.audio import Audio
from pytest_maskbench.metrics.declaration import Metric

SCORES = "scores"
# A component that is text: something that the system's row should say.
NOTE = "note"

Components = Mapping[str, Any]
Take = Callable[[Sequence[Any]], Sequence[Components]]
"""From a batch of observations to the components of each. It raises InputError if it cannot."""


@dataclass(frozen=True)
class Setting:
    """What a measure may need of the suite before it takes anything."""

    rate: int
    trials: Trials | None
    background: Sequence[Audio]
    """Clean training speech, read on demand."""
    enrolments: Sequence[Sequence[Audio]]
    cached: Callable[[tuple[str, ...], Callable[[], Iterable[Mapping[str, Any]]]], ArrayStore]
    """Arrays that are made once for this suite and this code, and kept on disk."""


@dataclass(frozen=True)
class Measure:
    name: str
    metrics: tuple[Metric, ...]
    start: Callable[[Setting], Take | None]
    """Runs once in a process, and may load a model. Gives None if the suite cannot have this measure."""
    reads: Literal["waveform", "mask"] = "waveform"
    """Whether it takes an Observation or a MaskObservation. An enhancer has only the first."""
    batch: int = 1
    """Consecutive utterances of one condition, so that a batch is the same however a run is divided."""
    fit: Callable[[Mapping[str, Array]], Mapping[str, Floats]] | None = None
    """From summed counts to metrics. Each array has a leading axis, of sums to fit apart."""
    summarise: Callable[[Sequence[Components]], Mapping[str, float]] | None = None
    optional: bool = False
    """Taken only when it is asked for. It keeps its threads."""
    packages: tuple[str, ...] = ()
    """The modules that it needs, which the extra of its name installs."""
    heavy: bool = False
    """Worth keeping on disk, by its metrics' editions, the audio and the text."""
    with_option: Callable[[str], "Measure"] | None = None
    """The measure for an option, as in `words=openai/whisper-small`, or for "" if there is none."""
    at_rate: Callable[[int], "Measure"] | None = None
    """The measure for a suite's rate, where that changes what it means."""


def each(take_one: Callable[[Any], Components]) -> Callable[[Setting], Take]:
    """The `start` of a measure that needs nothing but the observation."""
    return lambda _setting: lambda batch: [take_one(observation) for observation in batch]
