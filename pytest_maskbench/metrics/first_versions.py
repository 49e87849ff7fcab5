"""What version 1 of the built-in metrics shares with version 2, so that old values gate where they can."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.selection import listed_metrics

_OF_ENVELOPES, _OF_WAVEFORM = {"stoi", "estoi"}, {"si_sdr", "eer"}
# Version 1 took the end that a delay cuts off as silence. This much moves STOI within its tolerance.
_SHORT_DELAY_S = 0.05
# Version 1 also has values far outside the range that listeners were tested on.
_RETIRED = "predicted_words"


@dataclass(frozen=True)
class Outputs:
    """What version 1 recorded of a system's outputs in one condition."""

    binary: bool
    waveform: bool
    """They may have been audio, and so late by a fraction of a sample."""
    delay_seconds: float | None
    """None if it could not be measured."""

    @property
    def totals(self) -> dict[str, float]:
        """The values of later metrics that follow from it."""
        return {} if self.delay_seconds is None else {"output_delay_ms": 1000 * abs(self.delay_seconds)}


def first_metrics(listed: Collection[str] | None) -> dict[str, Metric]:
    """Today's declarations, for the values of a suite with these `metrics`."""
    metrics = listed_metrics(listed, [] if listed else ["gamma_mean_field"])
    if _RETIRED in metrics:
        metrics[_RETIRED] = metrics[_RETIRED].model_copy(update={"role": "recorded"})
    return metrics


def is_same_in_version_2(metric: str, outputs: Sequence[Outputs]) -> bool:
    """Version 2 aligns late outputs more finely, and chooses the threshold of a soft mask."""
    if metric == _RETIRED:
        return False
    delays = [each.delay_seconds for each in outputs]
    if metric in _OF_ENVELOPES:
        return all(delay is not None and abs(delay) <= _SHORT_DELAY_S for delay in delays)
    if metric in _OF_WAVEFORM or metric.endswith("_derived"):
        # A delay of a fraction of a sample went unseen, and only SI-SDR feels it.
        unseen = metric == "si_sdr" and any(each.waveform for each in outputs)
        return not unseen and all(delay == 0 for delay in delays)
    return all(each.binary for each in outputs)
