"""Recordings on their way to a speaker model, each knowing how to name itself in a message."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice

from pytest_maskbench.arrays import Floats
from pytest_maskbench.suites.conditions.naming import CLEAN
from pytest_maskbench.suites.conditions.simulator import Simulator
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.systems.faults import located

CLEAN_CONDITION = Condition(name=CLEAN)


@dataclass(frozen=True)
class Clip:
    role: str
    """With `number`, what messages call it: "enrolment 3"."""
    number: int
    utterance: Utterance
    simulator: Simulator
    condition: Condition
    samples: Callable[[], Floats]
    """At the suite's rate, and read only when they are needed."""
    key: str | None = None
    """Given where the same samples may come again, so that they are embedded once."""


# What recordings pass through before a speaker model hears them.
Stage = Callable[[Iterable[Clip]], Iterable[Clip]]


def clips_of(
    role: str,
    groups: Iterable[Sequence[Utterance]],
    simulator: Simulator,
    condition: Condition = CLEAN_CONDITION,
) -> Iterator[Clip]:
    """The recordings of a group, such as one model's enrolment, share a number."""
    for number, group in enumerate(groups, 1):
        for utterance in group:
            key = utterance.digest if condition.name == CLEAN else None
            yield Clip(
                role,
                number,
                utterance,
                simulator,
                condition,
                partial(simulator.heard, utterance, condition),
                key,
            )


def batches_of(clips: Iterable[Clip], size: int | None) -> Iterator[list[Clip]]:
    waiting = iter(clips)
    while batch := list(islice(waiting, size or 1)):
        yield batch


def located_in(*clips: Clip) -> AbstractContextManager[None]:
    role, first, last = clips[0].role, clips[0].number, clips[-1].number
    where = f"{role} {first}" if first == last else f"{role}s {first} to {last}"
    return located(where, [clip.utterance for clip in clips])
