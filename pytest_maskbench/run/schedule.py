"""Executing every item of a run without pytest, in this process or in several."""

import uuid
from collections.abc import Iterator, Sequence
from functools import partial

from pytest_maskbench.errors import MaskbenchError
from pytest_maskbench.progress import Progress, silent
from pytest_maskbench.report.progress_bar import progress_bar
from pytest_maskbench.results.part import Part
from pytest_maskbench.run.execute import Executor
from pytest_maskbench.run.gathering import Gathering, unfinished
from pytest_maskbench.run.plan import Request
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.systems.faults import in_full
from pytest_maskbench.systems.seeding import own_random_state
from pytest_maskbench.systems.system import UNPROCESSED, System


class _Items:
    """Runs items in one process, holding one system's model at a time."""

    def __init__(self, request: Request, systems: Sequence[System | None]) -> None:
        self._executor, self._systems = Executor(request), systems
        self._last: System | None = None

    def run(self, number: int, condition: Condition, progress: Progress = silent) -> Part:
        system = self._systems[number]
        if system is not self._last:
            self._executor.release(self._last)
        self._last, name = system, _name(system)
        try:
            return self._executor.run(system, condition, progress)
        except MaskbenchError as error:
            detail = f"{name} failed on {condition.name}, {in_full(error)}"
            return unfinished(name, condition.name, "failed", error.publishable, detail)

    def close(self) -> None:
        self._executor.release(self._last)


def execute(
    request: Request, systems: Sequence[System], *, jobs: int = 1, progress: bool = True
) -> Gathering:
    """A system that fails loses that condition, and all else is still scored."""
    rows: list[System | None] = [None] * any(system.task == "mask" for system in systems) + [*systems]
    conditions = request.stimuli.suite.conditions
    items = [(n, c) for n, row in enumerate(rows) for c in conditions[row.task if row else "mask"]]
    gathering = Gathering()
    with progress_bar(len(items), progress) as bar, own_random_state():
        if jobs == 1:
            local = _Items(request, rows)
            for done, (number, condition) in enumerate(items):
                item = f"{_name(rows[number])}[{condition.name}]"
                gathering.add(local.run(number, condition, partial(bar.show, done, item)))
            local.close()
        else:
            for done, part in enumerate(_in_parallel(request, rows, items, jobs), 1):
                gathering.add(part)
                bar.show(done, f"{part.record.system}[{part.record.condition}]", "done")
    return gathering


def _name(system: System | None) -> str:
    return system.name if system else UNPROCESSED


def _in_parallel(
    request: Request, systems: Sequence[System | None], items: Sequence[tuple[int, Condition]], jobs: int
) -> Iterator[Part]:
    import cloudpickle
    from joblib import Parallel, delayed

    run, pickled = uuid.uuid4().hex, cloudpickle.dumps((request, systems))
    tasks = (delayed(_in_worker)(run, pickled, *item) for item in items)
    return Parallel(jobs, return_as="generator_unordered", batch_size=1)(tasks)


_worker: dict[str, _Items] = {}


def _in_worker(run: str, pickled: bytes, number: int, condition: Condition) -> Part:
    """A worker outlives its item, and keeps what it has built for the next of the same run."""
    import cloudpickle

    if run not in _worker:
        _worker.clear()
        _worker[run] = _Items(*cloudpickle.loads(pickled))
    return _worker[run].run(number, condition)
