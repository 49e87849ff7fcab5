"""Time STOI and ESTOI beside fast-stoi, where that imports, and pystoi: `python -m benchmarks.speed stoi`."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import pystoi

import pytest_maskbench as mb
from benchmarks.speed.speech import RATES, SECONDS, utterance
from benchmarks.speed.timing import best_times, print_table


def rows(data: Path) -> Iterator[list[str]]:
    peers = [pystoi.stoi]
    if find_spec("fast_stoi"):
        import fast_stoi

        peers.append(fast_stoi.stoi)
    for rate, seconds in product(RATES, SECONDS):
        case = utterance(data, seconds, rate)
        outputs = {"noisy speech": case.mixture, "a sparse mask's output": case.sparse_output}
        for (kind, output), measure in product(outputs.items(), (mb.stoi, mb.estoi)):
            calls = [partial(peer, case.clean, output, rate, extended=measure is mb.estoi) for peer in peers]
            ours, *theirs = best_times(
                partial(measure, case.clean, output, rate), *calls, rounds=3 if seconds > 10 else 9
            )
            ratios = [f"{each / ours:.1f}" for each in theirs]
            yield [measure.__name__, kind, f"{seconds} s, {rate // 1000} kHz", f"{1e3 * ours:.2f}", *ratios]


def main(data: Path) -> None:
    print_table(["measure", "of", "input", "ms", "times pystoi", "times fast-stoi"], rows(data))
