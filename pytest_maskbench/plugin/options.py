"""The plugin's flags, and the ini key of each. Loaded in every pytest run, so it stays light."""

from pathlib import Path
from typing import Any

import pytest

DEFAULT_OUTPUT = "maskbench-results"
_SWITCHES = {
    "fail_on_disagreement": "fail if two headline metrics prefer different systems",
    "resume": "reuse finished items whose code, suite and outputs on a few utterances are unchanged",
    "mean_field": "also fit clustering by the mean-field method, which takes a second or more for each item",
    "evidence": "put two of your own recordings on the page (built-in suites always do)",
}
_VALUES = {
    "suite": ("NAME", "demo (the default), librispeech, librispeech-rooms, or a YAML file"),
    "data": ("DIR", "a folder that holds LibriSpeech/, instead of downloading it"),
    "out": ("DIR", f"where the results go (default: {DEFAULT_OUTPUT})"),
    "baseline": ("FILE", "fail on a loss against this results.json"),
    "keep_audio": ("DIR", "save every output as DIR/system/condition/recording.wav"),
    "shard": ("I/N", "run part I of N, counted from 1; then use maskbench merge"),
}
_LISTS = {
    "gate": ("GATE", "a threshold, such as 'my_*[babble*] stoi >= 0.62'"),
    "tolerance": ("METRIC=LOSS", "the loss against the baseline that may pass"),
    "metric": ("NAME", "also take an optional measure: pesq, dnsmos, words or words=MODEL"),
    "system": ("MODULE:ATTR", "also run this decorated system from an installed package"),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("maskbench", "speech benchmarks")

    def add(name: str, help_text: str, ini_type: Any, **flag: Any) -> None:
        group.addoption(f"--{name.replace('_', '-')}", help=help_text, **flag)
        parser.addini(name, help_text, type=ini_type)

    add("maskbench", "benchmark the systems in test files and bench_*.py", "bool", action="store_true")
    for name, help_text in _SWITCHES.items():
        add(f"maskbench_{name}", help_text, "bool", action="store_true")
    for name, (metavar, help_text) in _VALUES.items():
        add(f"maskbench_{name}", help_text, "string", metavar=metavar)
    for name, (metavar, help_text) in _LISTS.items():
        add(f"maskbench_{name}", f"{help_text}; repeatable", "linelist", metavar=metavar, action="append")
    # No ini key: a baseline that updated itself on every run would never fail.
    group.addoption(
        "--maskbench-update-baseline",
        action="store_true",
        help="replace the baseline, if the whole run passes",
    )


def value(config: pytest.Config, name: str) -> Any:
    if config.getoption(name) == "":
        # As from an unset shell variable, which must not switch a gate off.
        raise pytest.UsageError(f"--{name.replace('_', '-')} is empty.")
    return config.getoption(name) or config.getini(name)


def values(config: pytest.Config, name: str) -> list[str]:
    """Flags add to the ini file's list, so that a flag never switches a gate off."""
    return [*config.getini(name), *(config.getoption(name) or ())]


def path(config: pytest.Config, name: str) -> Path | None:
    """A flag's path starts where pytest was run, and an ini key's at the ini file."""
    in_ini = not config.getoption(name) and config.inipath
    start = config.inipath.parent if config.inipath and in_ini else config.invocation_params.dir
    text = value(config, name)
    return start / Path(text).expanduser() if text else None
