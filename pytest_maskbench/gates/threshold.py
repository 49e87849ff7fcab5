"""Gates such as `my_*[babble*] stoi >= 0.62`."""

import math
import operator
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pytest_maskbench.board.notes import status_of
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.errors import GateError
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.messages import first_few, suggestion
from pytest_maskbench.results.model import Results, SystemInfo
from pytest_maskbench.suites.design import ALL
from pytest_maskbench.systems.system import UNPROCESSED

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"(.+?)(?:\[([^\[\]]+)\])?\s+([\w.]+)\s*([<>]=?)\s*(\S+)")


@dataclass(frozen=True)
class Threshold:
    text: str
    systems: str
    conditions: str
    metric: str
    comparison: str
    limit: float

    def check_metric(self, results: Results) -> None:
        """Refuse a gate that no run could make sense of."""
        metric = results.metrics.get(self.metric)
        if metric is None:
            raise GateError(
                f"The gate {self.text!r} names no metric. {suggestion(self.metric, results.metrics)}"
            )
        if metric.highest is not None and self.limit > metric.highest:
            raise GateError(
                f"The gate {self.text!r} has a limit above {metric.highest:g}, "
                f"the most that {metric.name} can be. Rates are fractions: write 0.05 for 5%."
            )

    def matches(self, results: Results) -> list[tuple[str, str]]:
        """The systems and conditions that it applies to."""
        return [
            (system.name, condition)
            for system in results.systems
            if self._applies_to(system, results) and results.was_run(system)
            for condition in self._candidates(system, results)
            if _fits(self.conditions, condition)
        ]

    def _candidates(self, system: SystemInfo, results: Results) -> list[str]:
        """A pattern passes over the conditions in which the metric has no meaning."""
        metric = results.metrics[self.metric]
        return [ALL] if self.conditions == ALL else results.suite.condition_names(system.task, metric)

    def _applies_to(self, system: SystemInfo, results: Results) -> bool:
        named = any(_fits(self.systems, name) for name in (system.name, system.name.partition("(")[0]))
        return named and system.name != UNPROCESSED and self.metric in results.metrics_of(system.task)

    def unmatched(self, results: Results) -> Outcome:
        run = [system for system in results.systems if system.name != UNPROCESSED and results.was_run(system)]
        conditions = dict.fromkeys(name for s in run for name in results.suite.condition_names(s.task))
        return Outcome(
            f"gate[{self.text}]",
            False,
            f"The gate {self.text!r} matches no system and condition that has {self.metric}.\n"
            f"Systems: {', '.join(s.name for s in run) or 'none'}.\n"
            f"Conditions: {', '.join(conditions) or 'none'}.",
        )

    def judge(self, scoring: Scoring) -> Outcome:
        matches = self.matches(scoring.results)
        if not matches:
            return self.unmatched(scoring.results)
        lines = [self._line(scoring, *match) for match in matches]
        failures = [line for passed, line in lines if not passed]
        results = scoring.results
        if (unseen := results.skipped + results.uncollected) and set(self.systems) & set("*?"):
            failures.append(
                f"{first_few(unseen)} did not load, and may hold systems that {self.systems!r} matches. "
                "Install what it needs, leave it out with --ignore, or name the systems in full."
            )
        shown = failures or [line for _, line in lines]
        if left_out := [
            s.name for s in results.systems if self._applies_to(s, results) and not results.was_run(s)
        ]:
            shown = [*shown, f"Not selected, so not judged: {first_few(left_out)}."]
        return Outcome(f"gate[{self.text}]", not failures, "\n".join(shown))

    def _line(self, scoring: Scoring, system: str, condition: str) -> tuple[bool, str]:
        estimate = scoring.of(system, condition).get(self.metric)
        subject, wanted = f"{system}[{condition}] {self.metric}", f"{self.comparison} {self.limit:g}"
        if estimate is None:
            reason = status_of(scoring.records(system, condition))[1] or "this system has no such value"
            return False, f"{subject} is undefined, wanted {wanted} ({reason})"
        # Judged as results.csv prints it.
        value = round(estimate.value, 6)
        return _COMPARISONS[self.comparison](value, self.limit), f"{subject} is {value:g}, wanted {wanted}"


def parse_threshold(text: str) -> Threshold:
    text = text.strip()
    match = _FORM.fullmatch(text)
    limit = _number(match[5]) if match else math.nan
    if not match or not math.isfinite(limit):
        raise GateError(
            f"Cannot read the gate {text!r}. Write SYSTEM METRIC >= NUMBER, "
            "as in 'floor_tracker stoi >= 0.62' or 'my_*[babble*] eer <= 0.2'."
        )
    return Threshold(text, match[1].strip(), match[2] or ALL, match[3], match[4], limit)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _fits(pattern: str, name: str) -> bool:
    """Only * and ? are special, since names may hold brackets."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))
