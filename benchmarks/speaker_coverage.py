"""How often the speaker intervals cover the truth, and how often equal systems are told apart.

Run it with `python -m benchmarks.speaker_coverage`. Scores are Gaussian, with the variance components
of the reference GMM-UBM on `librispeech`, so that the true EER and minDCF are known exactly.

Every interval should cover in 92% or more of the runs of every row. SEED is kept for the table in the docs,
which reports its first run: develop a method on other seeds, and then take a new one.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_MEASURES
from pytest_maskbench.metrics.speaker.measure import estimates_of
from pytest_maskbench.metrics.speaker.trial_analysis import Scored, TrialAnalysis
from pytest_maskbench.stats.estimate import critical_t
from pytest_maskbench.stats.rate_interval import rate_interval

# Standard deviations. A pair's effect is the same in both directions, as for two similar voices.
TARGET_SPEAKER, TARGET_TRIAL = 0.33, 0.25
MODEL, TEST_SPEAKER, PAIR, IMPOSTOR_TRIAL = 0.12, 0.11, 0.21, 0.20
TARGET_SPREAD = np.hypot(TARGET_SPEAKER, TARGET_TRIAL)
IMPOSTOR_SPREAD = np.linalg.norm([MODEL, TEST_SPEAKER, PAIR, IMPOSTOR_TRIAL])
RUNS, SEED = 3000, 7919
METRICS = ("eer", "min_dcf_0.05", "min_dcf_0.01", "identification_accuracy")


@dataclass(frozen=True)
class Shape:
    speakers: int
    models: int
    utterances: int

    def trials(self) -> Trials:
        speaker = np.arange(self.speakers).repeat(self.utterances)
        test, model = np.indices((len(speaker), self.models)).reshape(2, -1)
        target = speaker[test] == model
        return Trials(
            model=model, test=test, target=target, model_speaker=np.arange(self.models), test_speaker=speaker
        )

    def noise(self, rng: np.random.Generator) -> Floats:
        """Scores without the targets' lead, for new speakers: (speakers, utterances, models)."""
        pair = np.triu(rng.normal(0, PAIR, (self.speakers, self.speakers)), 1)
        effects = (pair + pair.T)[:, : self.models] + rng.normal(0, MODEL, self.models)
        effects += rng.normal(0, TEST_SPEAKER, (self.speakers, 1))
        own = np.eye(self.speakers, self.models, dtype=bool)
        effects[own] = rng.normal(0, TARGET_SPEAKER, self.models)
        spread = np.where(own, TARGET_TRIAL, IMPOSTOR_TRIAL)[:, None]
        return effects[:, None] + spread * rng.normal(size=(self.speakers, self.utterances, self.models))


SHAPES = {"librispeech": Shape(40, 27, 8), "demo": Shape(12, 12, 4)}


def _truth(shape: Shape, eer: float, lead: float) -> dict[str, float]:
    thresholds = np.linspace(-5, 5, 100_001)
    miss, false_alarm = ndtr((thresholds - lead) / TARGET_SPREAD), ndtr(-thresholds / IMPOSTOR_SPREAD)
    costs = [(miss + odds * false_alarm).min() for odds in (19, 99)]
    rng = np.random.default_rng(1)
    own, rivals = rng.normal(lead, TARGET_SPREAD, 200_000), rng.normal(0, TEST_SPEAKER, 200_000)
    beats_one = ndtr((own - rivals) / np.linalg.norm([MODEL, PAIR, IMPOSTOR_TRIAL]))
    return dict(zip(METRICS, (eer, *costs, np.mean(beats_one ** (shape.models - 1))), strict=True))


def simulate(shape: Shape, eer: float, runs: int, seed: int) -> dict[str, tuple[float, float, float]]:
    """For each metric: the coverage of its 95% interval, the size of its 5% paired test, and the width."""
    trials, rng = shape.trials(), np.random.default_rng(seed)
    analysis, measures = TrialAnalysis(trials), [m for m in SPEAKER_MEASURES if m.metric.name in METRICS]
    lead = -ndtri(eer) * (TARGET_SPREAD + IMPOSTOR_SPREAD)
    truth, outcomes = _truth(shape, eer, lead), {name: [] for name in METRICS}
    for _ in range(runs):
        # Two equally good systems, which share half of every effect.
        shared = shape.noise(rng)
        both = [(shared + shape.noise(rng)).ravel() / np.sqrt(2) + lead * trials.target for _ in range(2)]
        first, second = (estimates_of(measures, Scored(analysis, scores)) for scores in both)
        for name in METRICS:
            a, b = first[name], second[name]
            low, high = np.transpose([rate_interval(a), rate_interval(b)])
            covered = (low <= truth[name]) & (truth[name] <= high)
            apart = abs(a.value - b.value) > critical_t(a.df) * np.linalg.norm(a.deviations - b.deviations)
            outcomes[name].append((covered.mean(), apart, np.mean(high - low)))
    return {name: tuple(np.mean(outcomes[name], axis=0)) for name in METRICS}


if __name__ == "__main__":
    print("| shape | true EER |", " | ".join(f"`{name}`" for name in METRICS), "|")
    for seed, (name, eer) in enumerate(product(SHAPES, (0.01, 0.03, 0.07, 0.25)), SEED):
        outcomes = simulate(SHAPES[name], eer, RUNS, seed).values()
        cells = (f"{covered:.1%} / {size:.1%} / {width:.2f}" for covered, size, width in outcomes)
        print(f"| `{name}` | {eer:.0%} |", " | ".join(cells), "|", flush=True)
