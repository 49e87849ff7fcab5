"""How often equal systems are flagged, and how often intervals cover the truth.

Run as `python -m benchmarks.flag_rate`.

Each system has its own effect on each speaker, and noise on each utterance, both Gaussian with a standard
deviation of 0.02. Speakers have 3 to 8 utterances.
"""

from collections.abc import Mapping

import numpy as np

from pytest_maskbench.board.disagreements import Disagreement, find_disagreements
from pytest_maskbench.board.table import interval
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.stats.estimate import from_utterances

SYSTEMS = 5
TABLES = 2000


def speakers(count: int = 20) -> np.ndarray:
    return np.repeat(np.arange(count), 3 + np.arange(count) % 6)


def utterances(rng: np.random.Generator, units: np.ndarray, mean: float) -> np.ndarray:
    return mean + 0.02 * (rng.standard_normal(units.max() + 1)[units] + rng.standard_normal(len(units)))


def flags(
    means: Mapping[str, Mapping[str, float]],
    seed: int = 0,
    count: int = 20,
    oracles: frozenset[str] = frozenset(),
) -> list[Disagreement]:
    """In one simulated table. `means` holds each system's true value of each metric."""
    rng, units = np.random.default_rng(seed), speakers(count)
    estimates = {
        system: {name: from_utterances(utterances(rng, units, mean), units) for name, mean in own.items()}
        for system, own in means.items()
    }
    metrics = [metric for metric in CATALOG.values() if any(metric.name in own for own in means.values())]
    return find_disagreements(estimates, metrics, set(oracles)).flags


def false_flag_rate(count: int, step: float, tables: int = TABLES) -> float:
    """H-FA differs by `step` from each system to the next. The other two metrics are equal."""
    means = {f"s{n}": {"hit_minus_fa": 0.3 + step * n, "stoi": 0.6, "estoi": 0.4} for n in range(SYSTEMS)}
    return float(np.mean([bool(flags(means, seed, count)) for seed in range(tables)]))


def coverage(count: int) -> float:
    rng, units = np.random.default_rng(count), speakers(count)
    estimates = (from_utterances(utterances(rng, units, 0.6), units) for _ in range(TABLES))
    low, high = np.transpose([interval(CATALOG["stoi"], estimate) for estimate in estimates])
    return float(np.mean((low <= 0.6) & (high >= 0.6)))


if __name__ == "__main__":
    print("| speakers | flagged, all equal | flagged, only H-FA differs | 95% intervals cover |")
    print("|---|---|---|---|")
    for count in (12, 40):
        rates = false_flag_rate(count, 0), false_flag_rate(count, 0.05), coverage(count)
        print(f"| {count} |", *(f"{rate:.1%} |" for rate in rates))
