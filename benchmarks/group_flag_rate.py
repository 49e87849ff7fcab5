"""How often equal systems are flagged for an order that reverses between groups.

Run as `python -m benchmarks.group_flag_rate`.

Five equally good systems are tested on ten groups of speakers, and a table counts as flagged if any pair is.
Masks have the speaker effects and noise of `flag_rate`, on STOI. Speaker models have the scores of
`speaker_coverage` at an EER of 7%, with half of every effect shared, on all three headline metrics.
In the last column the first system is really better than the rest in one group, and equal in the others:
that is no reversal, but only one of a flag's two tests is left to stop it.

At most 5% of the tables of every cell should be flagged. SEED is kept for the table in the docs, which
reports its first run.
"""

import numpy as np
from scipy.special import ndtri

from benchmarks.flag_rate import utterances
from benchmarks.speaker_coverage import IMPOSTOR_SPREAD, TARGET_SPREAD, Shape
from pytest_maskbench.board.groups import Reversal, find_reversals
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.metrics.declaration import Task
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.suites.design import ALL, Condition, Design
from pytest_maskbench.suites.groups import Grouping

SYSTEMS, GROUPS, UTTERANCES = 5, 10, 4
TABLES: dict[Task, int] = {"mask": 1000, "speaker": 200}
SEED = 104_729
LEAD = -ndtri(0.07) * (TARGET_SPREAD + IMPOSTOR_SPREAD)


def simulated(task: Task, size: int, seed: int, ahead: tuple[float, ...] = ()) -> Results:
    """Groups of `size` speakers. `ahead` is the first system's lead in the first groups: 1 is a wide one."""
    rng, shape = np.random.default_rng(seed), Shape(GROUPS * size, GROUPS * size, UTTERANCES)
    trials, group = shape.trials(), np.arange(shape.speakers) // size
    speaker = trials.test_speaker
    lead = np.pad(np.array(ahead, float), (0, GROUPS - len(ahead)))[group[speaker]]
    shared, records = shape.noise(rng), []
    for index in range(SYSTEMS):
        own = lead * (index == 0)
        if task == "mask":
            measured = {"values": {"stoi": utterances(rng, speaker, 0.6) + 0.2 * own}}
        else:
            noise = (shared + shape.noise(rng)).ravel() / np.sqrt(2)
            measured = {"scores": noise + (LEAD + own[trials.test]) * trials.target}
        records.append(Record(system=f"s{index}", condition=ALL, **measured))
    provenance = Provenance(versions={}, started="2020-01-01T00:00:00+00:00")
    names = list(map(str, range(GROUPS)))
    design = Design(
        name="simulated",
        fingerprint="0",
        conditions={task: [Condition(name=ALL)]},
        speakers=speaker.tolist(),
        trials=trials if task == "speaker" else None,
        groups=[Grouping(attribute="group", groups=names, test=group[speaker], model=group)],
    )
    kind = "enhancer" if task == "mask" else "scores"
    systems = [SystemInfo(name=r.system, task=task, kind=kind, provenance=provenance) for r in records]
    headline = {name: metric for name, metric in CATALOG.items() if metric.headline}
    return Results(provenance=provenance, suite=design, systems=systems, records=records, metrics=headline)


def flags(results: Results) -> list[Reversal]:
    scoring = Scoring(results)
    groups = {
        group.name: {system: scoring.in_group(group, system, ALL) for system in scoring.systems}
        for group in scoring.groups(results.systems[0].task)
    }
    return find_reversals({"group": groups}, list(results.metrics.values()), set())


def flag_rate(task: Task, size: int, seeds: range, ahead: tuple[float, ...] = ()) -> float:
    return float(np.mean([bool(flags(simulated(task, size, seed, ahead))) for seed in seeds]))


if __name__ == "__main__":
    print("| task | speakers in a group | tables | flagged, all equal | flagged, one better in one group |")
    print("|---|---|---|---|---|")
    for task, tables in TABLES.items():
        for size in (5, 10):
            rates = (flag_rate(task, size, range(SEED, SEED + tables), ahead) for ahead in ((), (1,)))
            print(f"| {task} | {size} | {tables:,} |", *(f"{rate:.1%} |" for rate in rates), flush=True)
