"""Time the speaker measures: `python -m benchmarks.speed.detection --data DIR`.

The million trials are the VoxSRC 2021 scores, drawn with replacement and jittered to break their ties.
The bootstrap's trials are shaped like VoxCeleb1-E: 1,251 speakers, and half of the trials targets.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from llreval.quick_eval import tarnon_2_eer

from benchmarks.speaker_coverage import SHAPES
from benchmarks.speed.timing import best_times, peak_megabytes, print_table
from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_MEASURES
from pytest_maskbench.metrics.speaker.detection import eer, eer_rocch
from pytest_maskbench.metrics.speaker.equal_error import EER
from pytest_maskbench.metrics.speaker.measure import estimates_of
from pytest_maskbench.metrics.speaker.trial_analysis import Scored, TrialAnalysis

SPEAKERS = 1251


class RealScores:
    def __init__(self, folder: Path) -> None:
        scores, labels = (np.loadtxt(folder / name, usecols=0) for name in ("scores.txt", "trials.txt"))
        self._classes = scores[labels == 0], scores[labels == 1]
        self._rng = np.random.default_rng(0)

    def draw(self, count: int, *, target: bool) -> Floats:
        return self._rng.choice(self._classes[target], count) + self._rng.uniform(-5e-4, 5e-4, count)

    def of(self, trials: Trials) -> Floats:
        return np.where(trials.target, *(self.draw(len(trials), target=kind) for kind in (True, False)))


def listed_trials(count: int) -> Trials:
    rng = np.random.default_rng(0)
    speaker = np.sort(rng.integers(SPEAKERS, size=count // 4))
    model = rng.integers(len(speaker) - 1, size=count)
    test = np.where(rng.random(count) < 0.5, model + 1, rng.integers(len(speaker), size=count))
    target = speaker[model] == speaker[test]
    return Trials(model=model, test=test, target=target, model_speaker=speaker, test_speaker=speaker)


def beside_llreval(scores: RealScores, targets: int) -> Iterator[list[str]]:
    classes = scores.draw(targets, target=True), scores.draw(1_000_000 - targets, target=False)
    *ours, theirs = best_times(*(lambda f=f: f(*classes) for f in (eer, eer_rocch, tarnon_2_eer)), rounds=3)
    for measure, seconds in zip((eer, eer_rocch), ours, strict=True):
        work = f"`mb.{measure.__name__}`, {targets:,} targets in a million"
        yield [work, f"{1e3 * seconds:.1f}", f"{1e3 * theirs:.0f}", f"{theirs / seconds:.1f}x"]


def two_systems(scores: RealScores, count: int) -> list[str]:
    trials = listed_trials(count)
    systems = scores.of(trials), scores.of(trials)

    def work() -> None:
        analysis = TrialAnalysis(trials)
        for system in systems:
            estimates_of(SPEAKER_MEASURES, Scored(analysis, system, llr=True))

    label = f"every measure, two systems of {count:,} trials"
    return [label, f"{best_times(work, rounds=1)[0]:.2f}", f"{peak_megabytes(work):.0f}"]


def many_mask_systems(scores: RealScores) -> list[str]:
    trials = SHAPES["librispeech"].trials()
    conditions = [scores.of(trials) for _ in range(9)]

    def work() -> None:
        analysis = TrialAnalysis(trials)
        for condition in 100 * conditions:
            estimates_of([EER], Scored(analysis, condition))

    label = f"EER, 100 systems in 9 conditions of {len(trials):,} trials"
    return [label, f"{best_times(work, rounds=1)[0]:.2f}", f"{peak_megabytes(work):.0f}"]


def main(data: Path) -> None:
    scores = RealScores(data / "voxsrc2021")
    rows = (row for targets in (500_000, 10_000) for row in beside_llreval(scores, targets))
    print_table(["work", "ms", "llreval, ms", "ratio"], rows)
    bootstraps = [many_mask_systems(scores), *(two_systems(scores, count) for count in (600_000, 6_000_000))]
    print_table(["bootstrap", "s", "peak MB"], bootstraps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds voxsrc2021/")
    main(parser.parse_args().data)
