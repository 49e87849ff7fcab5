"""Executing every item of a run without pytest, in this process or in several."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from pytest_maskbench.arrays import Floats
from pytest_maskbench.errors import InputError, MaskbenchError
from pytest_maskbench.progress import Progress, silent
from pytest_maskbench.report.progress_bar import progress_bar
from pytest_maskbench.results.part import Part
from pytest_maskbench.results.sketch import same_outputs
from pytest_maskbench.run.execute import Executor
from pytest_maskbench.run.gathering import Gathering, unfinished
from pytest_maskbench.run.plan import Request
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.systems.faults import in_full
from pytest_maskbench.systems.instance import is_fitted
from pytest_maskbench.systems.seeding import own_random_state
from pytest_maskbench.systems.system import UNPROCESSED, System

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
# A worker has fewer threads, so it may round differently, and that can flip a few units of a binary mask.
_OTHER_THREADS = 0.03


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

    def probes(self, number: int) -> Floats | None:
        """None if it fails, or if it would have to be fitted only for this."""
        system = self._systems[number]
        if system is None or is_fitted(system):
            return None
        try:
            return self._executor.probes(system, silent)
        except MaskbenchError:
            return None
        finally:
            self._executor.release(system)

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
    """In new processes: joblib's own would keep an earlier run's directory, environment and modules."""
    import cloudpickle
    from joblib import cpu_count, effective_n_jobs
    from joblib.externals.loky import ProcessPoolExecutor, as_completed

    count = effective_n_jobs(jobs)
    share = str(max(1, cpu_count() // count))
    threads = {name: os.environ.get(name, share) for name in _THREAD_VARIABLES}
    try:
        pickled = cloudpickle.dumps((request, systems))
    except Exception as error:
        raise InputError(
            f"A system or a metric cannot be sent to other processes: {error}. "
            "Decorate a class that loads its model in __init__, or use jobs=1."
        ) from error
    pool = ProcessPoolExecutor(count, env=threads)
    try:
        futures = {pool.submit(_in_worker, pickled, *item): item[0] for item in items}
        probes = list(map(_Items(request, systems).probes, range(len(systems))))
        for future in as_completed(futures):
            yield _checked(future.result(), probes[futures[future]])
    finally:
        pool.shutdown(kill_workers=True)


def _checked(part: Part, probes: Floats | None) -> Part:
    """A worker imports modules anew, so it lacks what was done to them here, such as training a network."""
    record = part.record
    if (
        probes is None
        or record.probes is None
        or not record.repeatable
        or same_outputs(probes, record.probes, _OTHER_THREADS)
    ):
        return part
    reason = (
        "it gives other outputs in another process, which imports its module anew. "
        "Use jobs=1, or decorate an instance that holds the weights."
    )
    detail = f"{record.system} failed on {record.condition}, {reason}"
    return unfinished(record.system, record.condition, "failed", reason, detail)


_worker: list[_Items] = []


def _in_worker(pickled: bytes, number: int, condition: Condition) -> Part:
    """A worker keeps what it has built for its next item."""
    import cloudpickle

    if not _worker:
        _worker.append(_Items(*cloudpickle.loads(pickled)))
    return _worker[0].run(number, condition)
