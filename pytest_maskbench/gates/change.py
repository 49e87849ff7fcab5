"""One metric of one system in one condition, in the baseline and now."""

from dataclasses import dataclass

import numpy as np

from pytest_maskbench.arrays import Floats
from pytest_maskbench.gates.reseeding import Shifts
from pytest_maskbench.metrics.declaration import Metric

MOST_NAMED = 3


@dataclass
class Change:
    system: str
    condition: str
    metric: Metric
    before: float
    after: float
    tolerance: float
    p_worse: float
    """One-sided and uncorrected, as is the next. 0 where nothing is known to be noise."""
    p_better: float
    shifts: Shifts | None = None
    values: tuple[Floats, Floats] | None = None
    """Before and after, on each test utterance, for a metric that has such values."""
    surely_worse: bool = False
    """This and the next are corrected for everything that was compared."""
    surely_better: bool = False

    @property
    def loss(self) -> float:
        move = self.after - self.before
        return -self.metric.sign * move if self.metric.sign else abs(move)

    @property
    def broken(self) -> int:
        return len(self.shifts.broken) if self.shifts else 0

    @property
    def is_regression(self) -> bool:
        return (self.surely_worse and self.loss > self.tolerance) or bool(self.broken)

    @property
    def is_within_noise(self) -> bool:
        """Beyond the tolerance, but no more than another seed could do."""
        return not self.is_regression and self.loss > self.tolerance

    @property
    def is_improvement(self) -> bool:
        return self.surely_better and -self.loss > self.tolerance and not self.broken

    @property
    def worst_utterances(self) -> list[int]:
        return self.shifts.utterances[self.shifts.worst(MOST_NAMED)].tolist() if self.shifts else []

    def __str__(self) -> str:
        text = (
            f"{self.system}[{self.condition}] {self.metric.name} went from {self.before:.4f} to "
            f"{self.after:.4f} ({self.after - self.before:+.4f}; tolerance {self.tolerance:g})."
        )
        if self.broken:
            text += f" {self.broken} of the utterances broke."
        worst = ", ".join(map(self._utterance_text, self.worst_utterances))
        return f"{text} Worst: {worst}." if worst else text

    def _utterance_text(self, index: int) -> str:
        if self.values is None:
            return f"utterance {index + 1}"
        before, after = np.transpose(self.values)[index]
        return f"utterance {index + 1} ({before:.3g} to {after:.3g})"
