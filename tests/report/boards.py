"""Results made up from a seed, for boards that would take too long to run."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pytest_maskbench.data.trials.model import Trials
from pytest_maskbench.metrics.mask.clustering import neighbour_counts
from pytest_maskbench.metrics.mask.error_patterns import error_counts
from pytest_maskbench.metrics.mask.sampler import sample_mask
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.results.clips import clip_of
from pytest_maskbench.results.evidence import Example, example_utterances
from pytest_maskbench.results.model import Provenance, Record, Results, SystemInfo
from pytest_maskbench.suites.conditions.naming import noisy
from pytest_maskbench.suites.design import Condition, Design, Signal

SIGNAL = Signal(rate=16_000, level_dbfs=-26, criterion_db=-5, channels=64, low=50, high=8000)
PROVENANCE = Provenance(versions={"pytest-maskbench": "0.1.0"}, started="2025-03-01T10:00:00+00:00")
WITHOUT_SNR = [Condition(name="clean", lacks=("ideal_mask",)), Condition(name="reverb+babble_5dB")]
# What each decibel adds to every score, so that the conditions differ.
PER_DB = 0.01


@dataclass(frozen=True)
class Mask:
    """Its means at 0 dB are exactly `stoi` and `hit_minus_fa`."""

    name: str
    stoi: float
    hit_minus_fa: float
    gamma: float = 2.0
    kind: str = "mask_estimator"
    oracle: bool = False
    description: str = ""
    failure: str = ""
    slope: float = PER_DB
    """What each decibel adds to its STOI. H-FA moves as far the other way from the usual."""
    chain = ()


@dataclass(frozen=True)
class Speaker:
    """Its target scores lie `separation` standard deviations above the others."""

    name: str
    separation: float
    description: str = ""
    chain: tuple[str, str] | tuple[()] = ()
    """The names of its front end and of its model alone."""
    kind = "speaker_model"
    oracle = False
    failure = ""


FLOOR = Mask("unprocessed", 0.6, 0, kind="unprocessed")
# Level at 0 dB and in the mean, and flagged in opposite directions at -5 dB and 5 dB.
CROSSING = [Mask("flat", 0.7, 0.4), Mask("rising", 0.7, 0.4, slope=PER_DB + 0.02)]


def design(speakers=8, each=3, noises=("babble",), others=()):
    talker = np.repeat(np.arange(speakers), each)
    test, model = np.divmod(np.arange(len(talker) * speakers), speakers)
    return Design(
        name="made-up",
        fingerprint="0123456789abcdef",
        signal=SIGNAL,
        speakers=talker.tolist(),
        seconds=[4.0] * len(talker),
        conditions={
            "mask": [noisy(noise, snr) for noise in noises for snr in (-5, 0, 5)] + list(others),
            "speaker": [Condition(name=name) for name in ("clean", "reverb")],
        },
        trials=Trials(
            model=model,
            test=test,
            target=talker[test] == model,
            model_speaker=np.arange(speakers),
            test_speaker=talker,
        ),
    )


def standard_design():
    """The shape of the librispeech suite: 14 conditions, and about as many utterances and trials."""
    suite = design(32, 9, ("babble", "ssn", "modulated"))
    speaker = [Condition(name=name) for name in ("clean", "babble_5dB", "babble_0dB", "telephone", "reverb")]
    return suite.model_copy(update={"conditions": suite.conditions | {"speaker": speaker}})


def results_of(entries, suite=None, provenance=PROVENANCE, **fields):
    suite, rng = suite or design(), np.random.default_rng(0)
    systems, records = [], []
    for entry in entries:
        task = "mask" if isinstance(entry, Mask) else "speaker"
        about = {name: getattr(entry, name) for name in ("name", "kind", "oracle", "description")}
        about |= zip(("front_end", "speaker_model"), entry.chain, strict=False)
        command = f"pytest --maskbench bench.py::{entry.name}"
        systems.append(SystemInfo(task=task, provenance=provenance, command=command, **about))
        for step, condition in enumerate(suite.conditions[task]):
            if entry.failure:
                measured = {"status": "failed", "reason": entry.failure}
            elif task == "mask":
                measured = _mask_fields(entry, suite, condition, rng)
            else:
                measured = {"scores": _scores(suite, entry.separation * (1 - step / 8), rng)}
            records.append(Record(system=entry.name, condition=condition.name, **measured))
    return Results(
        provenance=provenance, suite=suite, systems=systems, records=records, **{"metrics": CATALOG} | fields
    )


def score_files(entries):
    """As from score files whose ids name no speaker: one condition, no audio and no intervals."""
    trials = design().trials.model_copy(update={"model_speaker": None, "test_speaker": None})
    conditions = {"speaker": [Condition(name="all")]}
    return results_of(entries, Design(name="key", fingerprint="0", conditions=conditions, trials=trials))


def crowd(masks, speakers=0):
    """Scores drawn at random, so that about half of all pairs disagree."""
    rng = np.random.default_rng(1)
    entries = [FLOOR] * bool(masks)
    for index in range(masks):
        stoi, hit_minus_fa, gamma = rng.uniform((0.55, 0.2, 1), (0.85, 0.7, 3))
        kind = "enhancer" if index % 5 == 4 else "mask_estimator"
        description = "A made-up system, with a description of the usual length."
        entries.append(
            Mask(f"estimator(seed={index})", stoi, hit_minus_fa, round(gamma, 1), kind, False, description)
        )
    return entries + [Speaker(f"embedding(seed={index})", rng.uniform(1.5, 5)) for index in range(speakers)]


def evidence_of(results, seconds=0.5):
    """Noise for audio, and masks that lose a fifth of the speech."""
    rng, ideal = np.random.default_rng(2), ideal_mask(1 + round(100 * seconds))
    kinds = {system.name: system.kind for system in results.systems}

    def clip():
        return clip_of(rng.normal(size=round(seconds * SIGNAL.rate)), SIGNAL.rate)

    def example(kind):
        if kind == "unprocessed":
            return Example(audio=clip(), derived=np.ones_like(ideal), clean=clip(), ideal=ideal)
        mask = ideal & (rng.random(ideal.shape) > 0.2)
        return Example(audio=clip(), derived=~mask, mask=mask if kind == "mask_estimator" else None)

    return {
        (r.system, r.condition): [
            example(kinds[r.system]) for _ in example_utterances(results.suite, r.condition)
        ]
        for r in results.with_status("ok")
        if r.values
    }


def ideal_mask(frames):
    channel, frame = np.ogrid[: SIGNAL.channels, :frames]
    return np.sin(frame / 5) * np.cos(channel / 7) > 0.3


def _scores(suite, separation, rng):
    return rng.normal(separation * suite.trials.target).astype(np.float32)


@cache
def _counts(gamma):
    ideal = ideal_mask(200)
    mask = sample_mask(ideal, alpha=0.1, beta=0.2, gamma=gamma, seed=0)
    return {"gamma": neighbour_counts(ideal, mask), **error_counts(ideal, mask)}


def _mask_fields(entry, suite, condition, rng):
    snr_db = condition.snr_db or 0
    tilt = (entry.slope - PER_DB) * snr_db

    def around(mean):
        own = rng.normal(0, 0.01, len(suite.speakers))
        shared = 0.02 * np.cos(suite.speakers)
        return (mean + PER_DB * snr_db + own + shared - (own + shared).mean()).astype(np.float32)

    rates = {"hit_minus_fa": entry.hit_minus_fa - tilt, "hit": entry.hit_minus_fa + 0.15, "false_alarm": 0.15}
    means = {"stoi": entry.stoi + tilt, "estoi": entry.stoi - 0.2}
    if entry.kind != "enhancer" and condition.name == "babble_-5dB":
        means["predicted_words"] = entry.stoi - 0.1
    means |= {"si_sdr": 10 * entry.hit_minus_fa} | {f"{name}_derived": rate for name, rate in rates.items()}
    counts = {"gamma_derived": _counts(entry.gamma)["gamma"]}
    if entry.kind != "enhancer" and "ideal_mask" not in condition.lacks:
        means |= rates | {"ibm_ratio": entry.hit_minus_fa}
        counts |= _counts(entry.gamma)
    units = suite.mask_units.max() + 1
    return {
        "values": {name: around(means[name]) for name in CATALOG if name in means},
        "counts": {name: rng.poisson(each, (units, *each.shape)) for name, each in counts.items()},
        "scores": _scores(suite, 3 * entry.stoi, rng),
    }
