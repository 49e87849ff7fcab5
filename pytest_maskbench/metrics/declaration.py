"""What tables, gates, the page and the docs know about a metric. Results carry it with them."""

from typing import Literal

from pytest_maskbench.data.stored import Stored

Direction = Literal["higher", "lower", "none"]
Task = Literal["mask", "speaker"]


class Metric(Stored):
    name: str
    label: str
    direction: Direction
    """Which way is better. With "none", a gate counts a move either way as a loss."""
    meaning: str
    tasks: tuple[Task, ...] = ("mask",)
    unit: str = "fraction"
    lowest: float | None = 0.0
    highest: float | None = 1.0
    role: Literal["headline", "ranked", "described", "recorded"] = "ranked"
    """A headline metric is ranked, checked for disagreement and gated. One that is only described has a
    column but no rank, and one that is only recorded has neither."""
    gated: bool = False
    """Gated against a baseline by default, though it is not a headline metric."""
    tolerance: float = 0.0
    """The largest loss that a baseline gate lets through however certain it is."""
    resolution: float = 1e-4
    """Smaller differences never count, however consistent they are."""
    universal: bool = True
    """False if a system that works can still lack it, as an enhancer lacks a mask's measures."""
    of_system: bool = False
    """It describes the system, whatever the condition, and so is gated on the mean alone."""
    reproducible: bool = True
    """False keeps it out of results.csv, which is the same in every run."""
    built_in: bool = True
    version: int = 1

    @property
    def sign(self) -> int:
        """Times a difference, positive where the first system is better."""
        return {"higher": 1, "lower": -1, "none": 0}[self.direction]

    @property
    def headline(self) -> bool:
        return self.role == "headline"

    @property
    def ranked(self) -> bool:
        return self.role in ("headline", "ranked") and self.direction != "none"

    @property
    def edition(self) -> str:
        """Values can be compared only if they are of one edition."""
        return f"version {self.version}"
