"""Results with known truths, without running any system."""

import numpy as np

from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.suites.conditions.naming import noisy
from pytest_maskbench.suites.design import Design

SPEAKERS = np.repeat(np.arange(30), 6)
CONDITIONS = [noisy(noise, snr) for noise in ("babble", "ssn") for snr in (-5, 0, 5)]


def results_with(systems, *, seed=0, noise=0.005, day=1):
    """`systems` maps a name to each metric's true mean: one number, or one for each condition."""
    rng = np.random.default_rng(seed)
    provenance = Provenance(versions={}, started=f"2020-01-{day:02}T00:00:00+00:00", commit=f"{day:040}")
    hardness = np.random.default_rng(0).normal(0, 0.05, 30)[SPEAKERS]
    records = [
        Record(
            system=system,
            condition=condition.name,
            values={
                metric: np.float32(
                    np.broadcast_to(mean, 6)[index]
                    + hardness
                    - hardness.mean()
                    + rng.normal(0, noise, len(SPEAKERS))
                )
                for metric, mean in means.items()
            },
        )
        for system, means in systems.items()
        for index, condition in enumerate(CONDITIONS)
    ]
    return Results(
        provenance=provenance,
        suite=Design(
            name="made up", fingerprint="f", conditions={"mask": CONDITIONS}, speakers=SPEAKERS.tolist()
        ),
        systems=[
            SystemInfo(name=name, task="mask", kind="mask_estimator", provenance=provenance)
            for name in systems
        ],
        records=records,
        metrics=CATALOG,
    )
