"""How often a front end is flagged as harmful, when it is not and when it is.

Run as `python -m benchmarks.chain_flag_rate`.

STOI has the speaker effects and noise of `flag_rate`. Scores are those of `speaker_coverage` at an EER of 7%,
and a chain shares half of every effect with its model. Conditions are independent. A run counts as flagged
if any chain is. The hardest cases have one of the flag's two changes, since only one test is left to stop it.

At most 5% of those runs should be flagged. SEED is kept for the table in the docs, which reports
its first run.
"""

from itertools import product

import numpy as np
from scipy.special import ndtri

from benchmarks.flag_rate import utterances
from benchmarks.speaker_coverage import IMPOSTOR_SPREAD, SHAPES, TARGET_SPREAD, Shape
from pytest_maskbench.board.chains import harmful_front_ends
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import table_of
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.suites.design import TASKS, Condition, Design
from pytest_maskbench.systems.system import UNPROCESSED

RUNS, SEED = 400, 15_485_863
MODEL_EER = 0.07
# The front end's true gain in STOI, and the chain's true EER.
HELPS_ONLY, HARMS_ONLY, BOTH = (0.1, MODEL_EER), (0.0, 0.25), (0.1, 0.25)


def simulated(shape: Shape, size: int, truth: tuple[float, float], seed: int) -> Results:
    """`size` chains in `size` conditions."""
    rng, trials, (gain, chain_eer) = np.random.default_rng(seed), shape.trials(), truth
    provenance = Provenance(versions={}, started="2020-01-01T00:00:00+00:00")
    stoi = {UNPROCESSED: 0.6} | {f"front{n}": 0.6 + gain for n in range(size)}
    chains = {f"front{n}+model": {"front_end": f"front{n}", "speaker_model": "model"} for n in range(size)}
    eer = {"model": MODEL_EER} | dict.fromkeys(chains, chain_eer)
    conditions, records = [Condition(name=f"c{n}") for n in range(size)], []
    for condition in conditions:
        for name, mean in stoi.items():
            values = {"stoi": utterances(rng, trials.test_speaker, mean)}
            records.append(Record(system=name, condition=condition.name, values=values))
        shared = shape.noise(rng)
        for name, rate in eer.items():
            lead = -ndtri(rate) * (TARGET_SPREAD + IMPOSTOR_SPREAD)
            scores = (shared + shape.noise(rng)).ravel() / np.sqrt(2) + lead * trials.target
            records.append(Record(system=name, condition=condition.name, scores=scores))
    systems = [SystemInfo(name=name, task="mask", kind="enhancer", provenance=provenance) for name in stoi]
    systems += [
        SystemInfo(name=name, task="speaker", kind="scores", provenance=provenance, **chains.get(name, {}))
        for name in eer
    ]
    design = Design(
        name="simulated",
        fingerprint="0",
        conditions=dict.fromkeys(TASKS, conditions),
        speakers=trials.test_speaker.tolist(),
        trials=trials,
    )
    metrics = {name: CATALOG[name] for name in ("stoi", "eer")}
    return Results(provenance=provenance, suite=design, systems=systems, records=records, metrics=metrics)


def is_flagged(results: Results) -> bool:
    scoring = Scoring(results)
    tables = [table_of(scoring, task, condition) for task in TASKS for condition in scoring.conditions(task)]
    return bool(harmful_front_ends(tables, scoring))


def flag_rate(shape: Shape, size: int, truth: tuple[float, float], seeds: range) -> float:
    return float(np.mean([is_flagged(simulated(shape, size, truth, seed)) for seed in seeds]))


if __name__ == "__main__":
    print("| shape | chains, and conditions | raises STOI only | raises EER only | raises both |")
    print("|---|---|---|---|---|")
    for (name, shape), size in product(SHAPES.items(), (1, 3)):
        seeds = range(SEED, SEED + RUNS)
        rates = (flag_rate(shape, size, truth, seeds) for truth in (HELPS_ONLY, HARMS_ONLY, BOTH))
        print(f"| `{name}` | {size} |", *(f"{rate:.1%} |" for rate in rates), flush=True)
