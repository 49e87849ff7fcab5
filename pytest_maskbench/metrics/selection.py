"""Which measures a run takes. That depends on what was asked for, and never on what is installed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from pytest_maskbench.errors import InputError
from pytest_maskbench.messages import suggestion
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.measure import Measure
from pytest_maskbench.metrics.registry import CATALOG, MEASURES


@dataclass(frozen=True)
class Selection:
    measures: list[Measure]
    metrics: dict[str, Metric]
    """Of both tasks, in the order of the tables."""

    def plus(self, own: Sequence[Measure]) -> "Selection":
        """With the project's own measures. One may bear the name of an optional metric that is not taken."""
        metrics, standard = dict(self.metrics), listed_metrics(None)
        for metric in sorted((m for measure in own for m in measure.metrics), key=lambda m: m.name):
            if other := metrics.get(metric.name) or standard.get(metric.name):
                problem = "a built-in metric's" if other.built_in else "another of your metrics'"
                raise InputError(
                    f"mb.metric: the name {metric.name!r} is {problem}. Choose another with name=."
                )
            metrics[metric.name] = metric
        return Selection([*self.measures, *own], metrics)


def listed_metrics(listed: Collection[str] | None, extra: Collection[str] = ()) -> dict[str, Metric]:
    """Each task's standard metrics, or those of them that a suite's `metrics` lists; and the `extra` ones."""
    optional = {metric.name for measure in MEASURES if measure.optional for metric in measure.metrics}
    narrowed = {task for name in listed or () for task in CATALOG[name].tasks}
    metrics = {}
    for name, metric in CATALOG.items():
        if name in (listed or ()) or name in extra:
            metrics[name] = metric
        elif tasks := tuple(task for task in metric.tasks if task not in narrowed and name not in optional):
            metrics[name] = metric.model_copy(update={"tasks": tasks})
        elif metric.of_system or metric.gated:
            # They cost little, and a gate must see them.
            metrics[name] = metric.model_copy(update={"role": "recorded", "in_csv": False})
    return metrics


def select(listed: Collection[str] | None, asked: Sequence[str], rate: int) -> Selection:
    """`asked` names optional measures, each as NAME or NAME=OPTION."""
    options = _options(asked)
    extra = [m.name for each in MEASURES if each.name in options for m in each.metrics]
    metrics = listed_metrics(listed, extra)
    measures = []
    for measure in MEASURES:
        if wanted := [
            m.name for m in measure.metrics if m.name in metrics and "mask" in metrics[m.name].tasks
        ]:
            _require_packages(measure)
            if measure.with_option:
                measure = measure.with_option(options.get(measure.name, ""))
            if measure.at_rate:
                measure = measure.at_rate(rate)
            if measure.optional:
                metrics |= {metric.name: metric for metric in measure.metrics if metric.name in wanted}
            measures.append(measure)
    for name in (*(listed or ()), *extra):
        metrics[name] = metrics[name].model_copy(update={"prominent": True})
    return Selection(measures, metrics)


def require_installed(asked: Sequence[str]) -> None:
    """As `select` does, for a caller that has yet to load a suite, which may take a download."""
    options = _options(asked)
    for measure in (measure for measure in MEASURES if measure.name in options):
        _require_packages(measure)


def _options(asked: Sequence[str]) -> dict[str, str]:
    known = {name: m for m in MEASURES for name in (*(metric.name for metric in m.metrics), m.name)}
    options: dict[str, str] = {}
    for text in asked:
        name, _, option = (part.strip() for part in text.partition("="))
        if name not in known:
            optional = [measure.name for measure in MEASURES if measure.optional]
            raise InputError(f"There is no optional measure {name!r}. {suggestion(name, optional)}")
        if option and not known[name].with_option:
            raise InputError(f"The measure {name} takes no option, and was given {option!r}.")
        if options.setdefault(known[name].name, option) != option:
            raise InputError(f"The measure {name} is asked for twice, with different options. Choose one.")
    return options


def _require_packages(measure: Measure) -> None:
    if absent := [package for package in measure.packages if find_spec(package) is None]:
        raise InputError(
            f"The measure {measure.name} needs {' and '.join(absent)}. In your clone of pytest-maskbench, "
            f'run: pip install ".[{measure.name}]"'
        )
