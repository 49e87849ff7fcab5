"""How often the baseline gate fails on another seed alone, and how often it catches a small real loss.

Run as `python -m benchmarks.gate_power --suite demo --seeds 0 1 2 3`, and with
`--suite librispeech --seeds 0 1 --data DIR`.

The system is the ideal mask with random clustered errors, so its seed moves every metric. Its randomness is
independent between utterances, so a new run can be put together by taking each utterance from any seed's: a
baseline and its rival always take different ones. The harmed system has more misses in one condition. A pilot
run sets how many, and its STOI values are then moved together to a mean loss of exactly 0.01.

The targets are at most 5% false failures, and at least 95% of the losses caught.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.gates.baseline import Comparison
from pytest_maskbench.results.file import read_results
from pytest_maskbench.results.model import Record, Results

RUNS = 200
MISSES, PILOT_EXTRA = 0.2, 0.1
LOSS = 0.01
HARMED = ("babble_-5dB", "ssn_0dB", "modulated_5dB")
BENCH = """
import pytest_maskbench as mb

@mb.mask_estimator(oracle=True, params={{"seed": {seeds}}})
def sampled(mixture, seed):
    rng = mixture.rng.spawn(seed + 1)[-1]
    return mb.sample_mask(mixture.oracle.ideal, alpha=0.1, beta={misses}, gamma=2, seed=rng)
"""
# Each seed's record, by condition.
Records = dict[str, list[Record]]


def run(folder: Path, options: list[str], seeds: list[int], misses: float, condition: str = "") -> Results:
    """A folder that already has its results is only read."""
    if not (folder / "maskbench-results/results.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "bench_sampled.py").write_text(BENCH.format(seeds=seeds, misses=misses))
        command = [sys.executable, "-m", "pytest", "--maskbench", "-k", condition, *options]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
    return read_results(folder / "maskbench-results")


def records_in(results: Results, condition: str) -> list[Record]:
    return [results.record(system.name, condition) for system in results.scored_systems()]


def mean_stoi(records: list[Record]) -> float:
    return float(np.mean([each.values["stoi"] for each in records], dtype=float))


def measured(folder: Path, options: list[str], seeds: list[int]) -> tuple[Results, Records, Records]:
    results = run(folder / "usual", options, seeds, MISSES)
    usual = {name: records_in(results, name) for name in results.suite.condition_names("mask")}
    harmed = {}
    for name in HARMED:
        pilot = run(folder / f"pilot {name}", options, seeds[:1], MISSES + PILOT_EXTRA, name)
        extra = PILOT_EXTRA * LOSS / (mean_stoi(usual[name]) - mean_stoi(records_in(pilot, name)))
        harmed[name] = records_in(run(folder / name, options, seeds, MISSES + extra, name), name)
        loss = mean_stoi(usual[name]) - mean_stoi(harmed[name])
        print(f"{name}: {extra:.3f} more misses cost {loss:.4f} STOI", file=sys.stderr)
        for record in harmed[name]:
            record.values["stoi"] = record.values["stoi"] + (loss - LOSS)
    return results, usual, harmed


def put_together(results: Results, records: Records, choices: np.ndarray) -> Scoring:
    """`choices` says which seed's run each utterance of each condition comes from."""
    design, system = results.suite, results.scored_systems()[0]
    tests = design.mask_utterances.searchsorted(design.mask_trials.test)
    mixed = [
        Record(
            system=system.name,
            condition=condition,
            values={name: chosen.choose([run.values[name] for run in runs]) for name in runs[0].values},
            scores=chosen[tests].choose([run.scores for run in runs]),
            totals=runs[chosen[0]].totals,
        )
        for (condition, runs), chosen in zip(records.items(), choices, strict=True)
    ]
    return Scoring(results.changed(systems=[system], records=mixed))


def fails(comparison: Comparison) -> bool:
    return not all(outcome.passed for outcome in comparison.outcomes)


def main(folder: Path, options: list[str], seeds: list[int]) -> None:
    results, usual, harmed = measured(folder, options, seeds)
    rng = np.random.default_rng(seeds)
    false_failures, failed, by_stoi = 0, dict.fromkeys(HARMED, 0), dict.fromkeys(HARMED, 0)
    for _ in range(RUNS):
        first = rng.integers(len(seeds), size=(len(usual), len(results.suite.mask_utterances)))
        second = (first + rng.integers(1, len(seeds), size=first.shape)) % len(seeds)
        baseline = put_together(results, usual, first)
        false_failures += fails(Comparison(baseline, put_together(results, usual, second), {}))
        for name in HARMED:
            worse = Comparison(baseline, put_together(results, usual | {name: harmed[name]}, second), {})
            failed[name] += fails(worse)
            by_stoi[name] += any(
                (change.condition, change.metric.name) == (name, "stoi") and change.is_regression
                for change in worse.changes
            )

    print(f"{results.suite.name}, {RUNS} runs: another seed failed {false_failures}")
    for name in HARMED:
        print(f"{LOSS} less STOI in {name}: the gate failed {failed[name]}, STOI itself {by_stoi[name]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="demo")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3], help="two or more")
    parser.add_argument("--data", type=Path, help="a folder that holds LibriSpeech/")
    parser.add_argument("--keep", type=Path, help="a folder to keep the runs in, and to reuse them from")
    arguments = parser.parse_args()
    data = [f"--maskbench-data={arguments.data.resolve()}"] if arguments.data else []
    with tempfile.TemporaryDirectory() as scratch:
        main(
            arguments.keep or Path(scratch), [f"--maskbench-suite={arguments.suite}", *data], arguments.seeds
        )
