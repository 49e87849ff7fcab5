"""How time and memory grow with ten times the audio, and with ten times the trials, under a memory cap."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.speed.commands import MASKBENCH, PYTEST, TRIVIAL, row, timed
from benchmarks.speed.timing import print_table
from pytest_maskbench.suites.suite import load_suite

# On the data segment, which holds every array. prlimit is part of util-linux.
CAPPED = ("prlimit", f"--data={2 * 2**30}")
SPEAKERS = 1251


def write_corpus(data: Path, folder: Path, copies: int) -> None:
    """The standard suite's speech, with each test utterance `copies` times over at different lengths."""
    suite = load_suite("librispeech", data)
    tested = set(suite.roles.test)
    for utterance in suite.roles.utterances:
        recording = utterance.recording
        samples, rate = soundfile.read(recording.path, dtype="int16")
        session = folder / "speech" / recording.speaker / str(recording.session)
        session.mkdir(parents=True, exist_ok=True)
        for copy in range(copies if utterance in tested else 1):
            soundfile.write(session / f"{recording.path.stem}-{copy}.flac", samples[copy:], rate)
    background = (data / "LibriSpeech/dev-clean").resolve()
    (folder / "suite.yaml").write_text(
        f"speech: speech\nbackground: {background}\nnoises: babble\nsnrs_db: 0\n"
    )
    (folder / "bench_trivial.py").write_text(TRIVIAL.format(options=""))


def write_trials(folder: Path, count: int) -> None:
    """VoxCeleb-style ids, half of the trials targets, and two systems near 3% and 5% EER."""
    rng = np.random.default_rng(0)
    ids = [f"id{10_000 + n // 120}/video{n // 10:07}/{n % 10:05}.wav" for n in range(120 * SPEAKERS)]
    enrol, test = rng.integers(len(ids), size=(2, int(1.3 * count)))
    test[::2] = enrol[::2] // 120 * 120 + test[::2] % 120
    enrol, test = np.divmod(rng.permutation(np.unique(enrol * len(ids) + test))[:count], len(ids))
    target = enrol // 120 == test // 120
    columns = {"key": target.astype(int)} | {
        name: np.round(rng.standard_normal(count) + gap * target, 5) for name, gap in (("a", 3.8), ("b", 3.3))
    }
    for name, column in columns.items():
        with (folder / f"{name}.txt").open("w") as file:
            for start in range(0, count, 100_000):
                parts = (array[start : start + 100_000].tolist() for array in (column, enrol, test))
                file.writelines(f"{value} {ids[e]} {ids[t]}\n" for value, e, t in zip(*parts, strict=True))


def audio(data: Path) -> Iterator[list[str]]:
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            write_corpus(data, Path(scratch), copies)
            command = (*CAPPED, *PYTEST, "--maskbench", "--maskbench-suite=suite.yaml")
            measured = timed(command, Path(scratch), MASKBENCH_CACHE=f"{scratch}/cache")
            yield row(f"{305 * copies:,} test utterances in one condition, empty cache", measured)


def trials() -> Iterator[list[str]]:
    for count in (600_000, 6_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            # In another process: a child's peak memory starts at its parent's.
            writer = f"from benchmarks.speed.growth import *; write_trials(Path({scratch!r}), {count})"
            timed((sys.executable, "-c", writer), Path(scratch), PYTHONPATH=str(Path(__file__).parents[2]))
            command = (*CAPPED, *MASKBENCH, "score", "--key=key.txt", "a.txt", "b.txt")
            yield row(f"`maskbench score`, two systems of {count:,} trials", timed(command, Path(scratch)))


def main(data: Path) -> None:
    print_table(
        ["work, under a 2 GiB cap", "seconds", "MB"],
        (line for part in (audio(data), trials()) for line in part),
    )
