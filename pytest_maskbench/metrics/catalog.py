"""Finding a built-in metric by name."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.metrics.mask_catalog import MASK_METRICS
from pytest_maskbench.metrics.speaker_catalog import SPEAKER_METRICS

CATALOG = {metric.name: metric for metric in (*MASK_METRICS, *SPEAKER_METRICS)}
TIMING = "real_time_factor"


def listed_metrics(listed: Collection[str] | None) -> dict[str, Metric]:
    """Each task's metrics, narrowed to a suite's `metrics` if that lists any of them."""
    narrowed = {task for name in listed or () for task in CATALOG[name].tasks}
    tasks: dict[str, tuple[Task, ...]] = {
        name: tuple(task for task in metric.tasks if task not in narrowed or name in (listed or ()))
        for name, metric in CATALOG.items()
    }
    return {name: CATALOG[name].model_copy(update={"tasks": own}) for name, own in tasks.items() if own}


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    known = list(known)
    nearest = get_close_matches(word.lower(), known, n=1) or get_close_matches(word, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
