"""Turning what goes wrong in users' code into messages that say where."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from pytest_maskbench.errors import DataError, InputError, MaskbenchError, SystemFailure
from pytest_maskbench.messages import first_few
from pytest_maskbench.suites.utterance import Utterance
from pytest_maskbench.threads import users_threads


def guarded(what: str, function: Callable[..., Any], *arguments: Any, passing: Any = ()) -> Any:
    """Call users' code. Whatever it raises, but for `passing`, becomes the cause of a SystemFailure."""
    __tracebackhide__ = True
    try:
        with users_threads():
            return function(*arguments)
    except passing:
        raise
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
            placed.add_note(f"The audio is {first_few(u.recording.id for u in utterances)}.")
        raise placed from (error.__cause__ if isinstance(error, SystemFailure) else None)


def located_at(indices: Iterable[int], tested: Sequence[Utterance]) -> AbstractContextManager[None]:
    """For one test utterance, or a batch of them."""
    batch = list(indices)
    where = f"utterances {batch[0] + 1} to {batch[-1] + 1}" if len(batch) > 1 else f"utterance {batch[0] + 1}"
    return located(where, [tested[index] for index in batch])


def in_full(error: MaskbenchError) -> str:
    """The message, its notes, and the user's own lines that raised."""
    cause = error.__cause__ if isinstance(error, SystemFailure) else None
    frames = traceback.format_tb(cause.__traceback__.tb_next) if cause and cause.__traceback__ else []
    return "\n".join([str(error), *getattr(error, "__notes__", ()), "".join(frames)]).rstrip()
