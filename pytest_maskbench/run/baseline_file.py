"""Which results may serve as a baseline, and replacing one."""

from pathlib import Path

from pytest_maskbench.data.files import write_files
from pytest_maskbench.errors import ResultsError
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.messages import first_few
from pytest_maskbench.results.file import file_content, read_results, results_file
from pytest_maskbench.results.model import Results, SystemInfo
from pytest_maskbench.systems.system import UNPROCESSED


def refuse_own_output(baseline: Path, output: Path) -> None:
    baseline = results_file(baseline)
    if baseline.resolve() == output.resolve() or (
        baseline.exists() and output.exists() and baseline.samefile(output)
    ):
        raise ResultsError(
            f"The baseline {baseline} is this run's own results file, so the run would be compared "
            "with itself. Keep the baseline somewhere else."
        )


def read_baseline(path: Path, output: Path) -> Results:
    """`output` is the results file that it will be compared with."""
    refuse_own_output(path, output)
    if not results_file(path).exists():
        raise ResultsError(f"The baseline {path} does not exist. Make it with --maskbench-update-baseline.")
    baseline = read_results(path)
    if problem := why_not_whole(baseline):
        raise ResultsError(f"{path} cannot be a baseline: {problem}.")
    return baseline


def why_not_whole(results: Results) -> str | None:
    if results.shard:
        return "it is only one shard of a run"
    if results.uncollected or results.with_status("missing"):
        return "its run is incomplete"
    return None


def update_baseline(path: Path, results: Results, root: Path, *, run_failed: bool) -> Outcome:
    """A baseline with holes would let anything through them, so only a whole, passing run becomes one."""
    path = results_file(path)
    done = {record.system for record in results.with_status("ok")}
    dropped = [system for system in _systems_in(path) if system.name not in done]
    if problem := _why_not_a_baseline(results, dropped, root) or ("the run failed" if run_failed else None):
        return Outcome("update_baseline", False, f"The baseline was not updated, because {problem}.")
    write_files({path: file_content(results, path)})
    gone = f" It no longer has {first_few(system.name for system in dropped)}." if dropped else ""
    return Outcome("update_baseline", True, f"Updated the baseline {path.name}.{gone}")


def _systems_in(path: Path) -> list[SystemInfo]:
    try:
        return read_results(path).scored_systems()
    except ResultsError:
        return []


def _why_not_a_baseline(results: Results, dropped: list[SystemInfo], root: Path) -> str | None:
    if results.with_status("failed"):
        return "a system failed"
    if any(record.system != UNPROCESSED for record in results.with_status("deselected")):
        return "only some items were selected"
    # A system was removed on purpose only if its file is gone, or was loaded and no longer has it.
    present = {system.name for system in results.systems}
    if unseen := [
        system.name
        for system in dropped
        if system.name in present
        or (system.file and system.file not in results.loaded and (root / system.file).exists())
    ]:
        names = first_few(unseen)
        return f"it has {names}, which this run skipped or did not collect. To drop them, delete it first"
    return why_not_whole(results) or (None if results.with_status("ok") else "nothing was scored")
