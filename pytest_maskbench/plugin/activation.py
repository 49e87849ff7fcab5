"""Which halves of the plugin a process needs. Without xdist, one process has both."""

import pytest

from pytest_maskbench.plugin.controller import Controller
from pytest_maskbench.plugin.settings import Settings, as_usage_error
from pytest_maskbench.plugin.worker import Worker


def activate(config: pytest.Config) -> None:
    config.addinivalue_line("python_files", "bench_*.py")
    with as_usage_error():
        settings = Settings(config)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(settings), "maskbench-controller")
    # On xdist's controller this half is idle, since nothing is collected there.
    config.pluginmanager.register(Worker(settings), "maskbench-worker")
