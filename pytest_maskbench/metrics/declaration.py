"""What tables, gates, the page and the docs know about a metric. Results carry it with them."""

from typing import Literal

from pytest_maskbench.data.stored import Stored

Direction = Literal["higher", "lower", "none"]
Task = Literal["mask", "speaker"]
# Clean speech has neither. After a channel, no mask could give the target back.
Need = Literal["degradation", "ideal_mask"]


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
    leads: Task | None = None
    """The task whose tables it sorts, where they have it."""
    prominent: bool = False
    """Among the default columns, though it is not a headline metric."""
    explains: bool = False
    """Shown beside a disagreement, as something that may lie behind it."""
    predicts_listeners: bool = False
    """Quoted beside a disagreement, as the share of words that listeners would get right."""
    gated: bool = False
    """Gated against a baseline by default, though it is not a headline metric."""
    tolerance: float = 0.0
    """The largest loss that a baseline gate lets through however certain it is."""
    resolution: float = 1e-4
    """Smaller differences never count, however consistent they are."""
    universal: bool = True
    """False if a system that works can still lack it, as an enhancer lacks a mask's measures."""
    needs: Need | None = None
    """In a condition that lacks this it is undefined for every system, and its mean is over the others."""
    of_system: bool = False
    """It describes the system, and is no score. If it has a direction, it is gated on the mean alone."""
    in_csv: bool = True
    """False for what varies from run to run, since results.csv does not."""
    built_in: bool = True
    version: int = 1
    model: str = ""
    """What it was measured with, such as a recogniser, if there is a choice."""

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
        owner, model = "" if self.built_in else "the project's ", self.model and f" with {self.model}"
        return f"{owner}version {self.version}{model}"
