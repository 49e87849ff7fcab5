"""How often the baseline gate fails on noise alone, and how often it catches a small real loss.

Run as `python -m benchmarks.gate_power --suite librispeech --data DIR`.

The system is the ideal mask with random clustered errors, so its seed moves every metric. It is run with a
few seeds. Its randomness is independent between utterances, so a new run can be put together by taking each
utterance from any of them: a baseline and its rival always take different ones.
"""

import argparse
from pathlib import Path

import numpy as np

import pytest_maskbench as mb
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.gates.baseline import Comparison
from pytest_maskbench.progress import silent
from pytest_maskbench.results.model import Record, Results, SystemInfo
from pytest_maskbench.results.provenance import provenance_of
from pytest_maskbench.run.execute import Runner
from pytest_maskbench.suites.design import Condition, Design
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from pytest_maskbench.systems.declaration import declarations_of
from pytest_maskbench.systems.system import System

SEEDS = 3
RUNS = 200
MISSES = 0.2
LOSS = 0.01
HARMED = ("babble_-5dB", "ssn_0dB", "modulated_5dB")


def record(runner: Runner, condition: Condition, seed: int, misses: float = MISSES) -> Record:
    @mb.mask_estimator(oracle=True)
    def sampled(mixture: mb.Mixture) -> np.ndarray:
        rng = mixture.rng.spawn(seed + 1)[-1]
        return mb.sample_mask(mixture.oracle.ideal, alpha=0.1, beta=misses, gamma=2, seed=rng)

    return runner.run(System("sampled", declarations_of(sampled)[0], {}), condition, silent).record


def mean_stoi(records: list[Record]) -> float:
    return float(np.mean([each.values["stoi"] for each in records]))


def harmed_records(runner: Runner, condition: Condition, usual: list[Record]) -> list[Record]:
    """With as many more misses as cost 0.01 of STOI."""
    extra = 0.05
    for _ in range(2):
        extra *= LOSS / (mean_stoi(usual) - mean_stoi([record(runner, condition, 0, MISSES + extra)]))
    return [record(runner, condition, seed, MISSES + extra) for seed in range(SEEDS)]


def put_together(design: Design, records: dict[str, list[Record]], seeds: np.ndarray) -> Scoring:
    """`seeds` says which run each utterance of each condition comes from."""
    tests = design.mask_utterances.searchsorted(design.mask_trials.test)
    mixed = [
        runs[0].model_copy(
            update={
                "values": {
                    name: chosen.choose([run.values[name] for run in runs]) for name in runs[0].values
                },
                "scores": chosen[tests].choose([run.scores for run in runs]),
                "counts": {},
            }
        )
        for runs, chosen in zip(records.values(), seeds, strict=True)
    ]
    provenance = provenance_of(Path.cwd())
    system = SystemInfo(name="sampled", task="mask", kind="mask_estimator", provenance=provenance)
    return Scoring(Results(provenance=provenance, suite=design, systems=[system], records=mixed))


def main(suite: str, data: Path | None) -> None:
    stimuli = Stimuli(load_suite(suite, data))
    runner, design = Runner(stimuli, [], evidence=False), stimuli.design
    conditions = {condition.name: condition for condition in design.conditions["mask"]}
    usual = {name: [record(runner, c, seed) for seed in range(SEEDS)] for name, c in conditions.items()}
    harmed = {name: harmed_records(runner, conditions[name], usual[name]) for name in HARMED}

    rng = np.random.default_rng(0)
    false_alarms, caught = 0, dict.fromkeys(HARMED, 0)
    for _ in range(RUNS):
        first = rng.integers(SEEDS, size=(len(conditions), len(design.mask_utterances)))
        second = (first + rng.integers(1, SEEDS, size=first.shape)) % SEEDS
        baseline = put_together(design, usual, first)
        reseeded = Comparison(baseline, put_together(design, usual, second), {})
        false_alarms += not all(outcome.passed for outcome in reseeded.outcomes)
        for name in HARMED:
            worse = Comparison(baseline, put_together(design, usual | {name: harmed[name]}, second), {})
            regressions = {(c.condition, c.difference.metric.name) for c in worse.changes if c.is_regression}
            caught[name] += (name, "stoi") in regressions

    print(f"{suite}: another seed failed {false_alarms} of {RUNS} runs")
    for name in HARMED:
        loss = mean_stoi(usual[name]) - mean_stoi(harmed[name])
        print(f"a loss of {loss:.4f} STOI in {name} was caught by STOI in {caught[name]} of {RUNS} runs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="librispeech")
    parser.add_argument("--data", type=Path, help="a folder that holds LibriSpeech/")
    arguments = parser.parse_args()
    main(arguments.suite, arguments.data)
