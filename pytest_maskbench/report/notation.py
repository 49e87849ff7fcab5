"""How a metric's numbers are written: in one precision for a column, and rates in percent."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low

from pytest_maskbench.metrics.declaration import Metric

_DECIMALS = {"dB": 1, "ms": 1, "units": 1, "rate": 2, "fraction": 3, "correlation": 3, "cost": 3, "bits": 3}
_MOST_EXTRA_DECIMALS = 4


@dataclass(frozen=True)
class Notation:
    decimals: int
    percent: bool = False
    exponent: bool = False

    @classmethod
    def of(cls, metric: Metric, values: Iterable[float]) -> "Notation":
        """A user's metric or a ratio can be on any scale, so its values set the precision."""
        if metric.unit in _DECIMALS:
            return cls(_DECIMALS[metric.unit], percent=metric.unit == "rate")
        sizes = [abs(value) for value in values if value and math.isfinite(value)] or [1]
        power = math.floor(math.log10(median_low(sizes)))
        if power < -5 or max(sizes) >= 1e7:
            return cls(2, exponent=True)
        if metric.unit == "ratio":
            return cls(max(2, 1 - power))
        return cls(max(0, 3 - power) if power >= 0 else 2 - power)

    @property
    def scale(self) -> int:
        return 100 if self.percent else 1

    def value(self, value: float) -> str:
        return self._digits(value) + "%" * self.percent

    def change(self, value: float) -> str:
        """A change in a rate is in percentage points."""
        return self._digits(value, sign="+") + " pp" * self.percent

    def ends(self, low: float | None, high: float | None) -> list[str]:
        """An interval's ends, with one more digit if they need it to differ. Empty if that is too few."""
        if low is None or high is None:
            return []
        written = ([self._digits(end, extra) for end in (low, high)] for extra in (0, 1))
        return next((texts for texts in written if texts[0] != texts[1]), [])

    def telling(self, differences: Sequence[float]) -> list[str]:
        """With enough digits to show which side of 0 each lies on, and that the last two differ."""
        for extra in range(_MOST_EXTRA_DECIMALS):
            texts = [self._digits(value, extra) for value in differences]
            signed = all(float(text) or not value for text, value in zip(texts, differences, strict=True))
            if signed and len(set(texts[-2:])) == len(set(differences[-2:])):
                break
        return texts

    def _digits(self, value: float, extra: int = 0, sign: str = "") -> str:
        return f"{self.scale * value:{sign}z.{self.decimals + extra}{'e' if self.exponent else 'f'}}"
