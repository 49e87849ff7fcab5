"""Signs of life during a long item. pytest itself reports only between items."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import pytest

from pytest_maskbench.progress import SECONDS_IN_A_LOG, Progress, silent
from pytest_maskbench.report.escaping import terminal_text
from pytest_maskbench.report.terminal import encodable

SECONDS_ON_A_TERMINAL = 0.25


@contextmanager
def progress_of(item: pytest.Item) -> Iterator[Progress]:
    config = item.config
    reporter, capture = map(config.pluginmanager.get_plugin, ("terminalreporter", "capturemanager"))
    if reporter is None or hasattr(config, "workerinput") or config.option.verbose < 0:
        yield silent
        return
    writer = config.get_terminal_writer()
    # A terminal shows each stage at once, since a stage such as fitting may not report again.
    interval = SECONDS_ON_A_TERMINAL if reporter.isatty else SECONDS_IN_A_LOG
    last, stage = time.monotonic(), ""

    def write(text: str) -> None:
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(encodable(text), end="", flush=True)

    def show(doing: str) -> None:
        nonlocal last, stage
        new_stage = reporter.isatty and doing.partition(" ")[0] != stage
        if new_stage or time.monotonic() - last >= interval:
            last, stage = time.monotonic(), doing.partition(" ")[0]
            text = terminal_text(f" {item.name}: {doing}")
            if reporter.isatty:
                text = text[: max(0, writer.fullwidth - writer.width_of_current_line - 1)]
                write(f"\x1b[K{text}" + "\b" * len(text))
            else:
                write(f"\n{text} ")

    try:
        yield show
    finally:
        if reporter.isatty:
            write("\x1b[K")
