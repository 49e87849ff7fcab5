"""One metric of one system in one condition, in the baseline and now."""

from dataclasses import dataclass

from pytest_maskbench.messages import first_few
from pytest_maskbench.metrics.declaration import Metric


@dataclass(frozen=True)
class Harmed:
    """A test utterance that got worse."""

    index: int
    values: tuple[float, float] | None = None
    """Before and after, for a metric that is taken on each utterance."""

    def __str__(self) -> str:
        values = f" ({self.values[0]:.3g} to {self.values[1]:.3g})" if self.values else ""
        return f"utterance {self.index + 1}{values}"


@dataclass(frozen=True)
class Change:
    system: str
    condition: str
    metric: Metric
    before: float
    after: float
    tolerance: float
    p: float = 0.0
    """The chance that another seed moves it this far, this way. 0 where nothing is known to be noise."""
    broken_utterances: int = 0
    broken_enrolments: tuple[int, ...] = ()
    worst: tuple[Harmed, ...] = ()
    beyond_noise: bool = False
    """Corrected for everything that was compared, as `p` is not."""

    @property
    def loss(self) -> float:
        move = self.after - self.before
        return -self.metric.sign * move if self.metric.sign else abs(move)

    @property
    def is_regression(self) -> bool:
        broken = self.broken_utterances or self.broken_enrolments
        return bool(broken) or (self.beyond_noise and self.loss > self.tolerance)

    @property
    def is_within_noise(self) -> bool:
        """Beyond the tolerance, but no more than another seed could do."""
        return not self.is_regression and self.loss > self.tolerance

    @property
    def is_improvement(self) -> bool:
        return not self.is_regression and self.beyond_noise and -self.loss > self.tolerance

    def __str__(self) -> str:
        text = (
            f"{self.system}[{self.condition}] {self.metric.name} went from {self.before:.4f} to "
            f"{self.after:.4f} ({self.after - self.before:+.4f}; tolerance {self.tolerance:g})."
        )
        if self.broken_utterances:
            text += f" {self.broken_utterances} of the utterances broke."
        if self.broken_enrolments:
            text += f" Enrolment {first_few(str(index + 1) for index in self.broken_enrolments)} broke."
        return f"{text} Worst: {', '.join(map(str, self.worst))}." if self.worst else text
