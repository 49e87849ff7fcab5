"""What listening studies say of a flag or of a gain, in words."""

from pytest_maskbench.board.disagreements import Disagreement
from pytest_maskbench.board.precedents import NoStudy, Precedent, unchecked_gains
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.listeners.studies import CHECKING_MEASURE, CLAIMS_GAINS, Outcome

MOST_NAMES = 3
_WHY_NONE = {
    NoStudy.SPEAKER_MODELS: " to speaker models",
    NoStudy.UNRECORDED: ": the results do not record what kind of processing each system is",
    NoStudy.MIXED_KINDS: " to two different kinds of processing",
    NoStudy.OTHER_MASKS: " to soft masks, or to masks on an STFT",
    NoStudy.ORACLES: " to oracle enhancers",
    NoStudy.NOT_NOISE: " to conditions other than noise alone",
    NoStudy.FITTED: ": one of these metrics was fitted to the only study of such systems",
    NoStudy.TOO_FEW_PAIRS: ": none has enough such pairs for these two metrics",
}


def study_sentence(flag: Disagreement, found: Precedent | NoStudy) -> str:
    if isinstance(found, NoStudy):
        return f"No listening study applies{_WHY_NONE[found]}."
    tally, study = found.tally, found.outcome.study
    metrics = sorted((flag.a.metric, flag.b.metric), key=lambda metric: -tally.wins[metric.name])
    first, second = (_as_studied(metric, found.outcome) for metric in metrics)
    most, fewest = (tally.wins[metric.name] for metric in metrics)
    pairs = f"{tally.pairs} such pairs"
    if tally.believed:
        verdict = f"sided with {first} over {second} in {most} of {pairs}"
    else:
        verdict = f"were split over {pairs}, {most} for {first} and {fewest} for {second}"
    heard = study.processing + (" against the unprocessed mixture" if tally.prefers_unprocessed else "")
    return f"On {heard}, listeners' {study.scored} {verdict} ({study.credit}; limit: {study.limit})."


def _as_studied(metric: Metric, outcome: Outcome) -> str:
    model = outcome.models.get(metric.name, metric.model)
    return metric.label if model == metric.model else f"{metric.label} ({model}, not this run's)"


def unchecked_gain_sentence(scoring: Scoring, table: Table) -> str:
    """Empty where there is no such gain."""
    names = [row.system.name for row in unchecked_gains(scoring, table)]
    if not names:
        return ""
    who = ", ".join(names) if len(names) <= MOST_NAMES else f"{len(names)} enhancers"
    label = scoring.results.metrics[CLAIMS_GAINS].label
    return (
        f"For {who}, the gain in intelligibility over the unprocessed mixture rests on {label} "
        "alone, which has shown gains for enhancers that cost listeners words. "
        f"A recogniser would check it: add --maskbench-metric={CHECKING_MEASURE}."
    )
