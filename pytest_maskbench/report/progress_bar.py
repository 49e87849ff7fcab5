"""A progress bar for a terminal or a notebook, and a line now and then for a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from pytest_maskbench.progress import SECONDS_IN_A_LOG
from pytest_maskbench.report.escaping import terminal_text


class Bar:
    def __init__(self, bar: rich.progress.Progress, total: int, shown: bool) -> None:
        self._bar, self._task, self._total = bar, bar.add_task("", total=total), total
        # A log cannot redraw a line, and gets a new one now and then.
        self._logged = bar.get_time() if shown and bar.disable else float("inf")

    def show(self, done: int, item: str, doing: str) -> None:
        text = terminal_text(f"{item}: {doing}")
        self._bar.update(self._task, completed=done, description=text)
        if self._bar.get_time() - self._logged > SECONDS_IN_A_LOG:
            self._logged = self._bar.get_time()
            print(f"{done} of {self._total} done; {text}", file=sys.stderr)


@contextmanager
def progress_bar(total: int, shown: bool) -> Iterator[Bar]:
    console = Console(stderr=True)
    columns = (
        rich.progress.BarColumn(20),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
    )
    live = shown and (console.is_terminal or console.is_jupyter)
    with rich.progress.Progress(*columns, console=console, transient=True, disable=not live) as bar:
        yield Bar(bar, total, shown)
