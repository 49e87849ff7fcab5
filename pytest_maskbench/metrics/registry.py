"""Finding a built-in metric by name."""

from collections.abc import Collection

from pytest_maskbench.metrics.declaration import Metric, Task
from pytest_maskbench.metrics.mask_catalog import MASK_METRICS
from pytest_maskbench.metrics.speaker.catalog import SPEAKER_METRICS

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
