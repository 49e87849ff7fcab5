"""All of a run's gates: read before the work starts, and judged after it."""

import math
from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.scoring import Scoring
from pytest_maskbench.errors import GateError, ResultsError
from pytest_maskbench.gates.baseline import Comparison
from pytest_maskbench.gates.disagreement import no_disagreement
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.gates.threshold import parse_threshold
from pytest_maskbench.messages import suggestion
from pytest_maskbench.results.combine import require_same_suite
from pytest_maskbench.results.model import GateSettings, Results
from pytest_maskbench.threads import one_thread


@dataclass(frozen=True)
class GateReport:
    outcomes: list[Outcome]
    comparison: Comparison | None = None

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes)


class Gates:
    def __init__(self, settings: GateSettings) -> None:
        self.settings = settings
        self.thresholds = [parse_threshold(text) for text in dict.fromkeys(settings.thresholds)]
        self._tolerances = dict(map(_parse_tolerance, settings.tolerances))

    def check_metrics(self, results: Results) -> None:
        for threshold in self.thresholds:
            threshold.check_metric(results)
        if unknown := sorted(self._tolerances.keys() - results.metrics.keys()):
            hint = suggestion(unknown[0], results.metrics)
            raise GateError(f"A tolerance names {unknown[0]!r}, which is not a metric of this run. {hint}")
        for name, tolerance in self._tolerances.items():
            if results.metrics[name].highest == 1 and tolerance >= 1:
                raise GateError(
                    f"The tolerance of {name} allows any loss. Rates are fractions: write 0.01 for 1%."
                )

    def unmatched(self, results: Results) -> str | None:
        """Why a threshold is sure to fail, if one applies to nothing."""
        return next((t.unmatched(results).message for t in self.thresholds if not t.matches(results)), None)

    def judge(self, board: Board, baseline: Results | None) -> GateReport:
        self.check_metrics(board.results)
        outcomes = [threshold.judge(board.scoring) for threshold in self.thresholds]
        if self.settings.on_disagreement:
            outcomes.append(no_disagreement(board))
        if baseline is None:
            return GateReport(outcomes)
        try:
            require_same_suite({"the baseline": baseline.suite, "this run": board.results.suite})
        except ResultsError as error:
            return GateReport([*outcomes, Outcome("baseline", False, str(error))])
        with one_thread():
            comparison = Comparison(Scoring(baseline), board.scoring, self._tolerances)
        return GateReport(outcomes + comparison.outcomes, comparison)


def _parse_tolerance(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        if 0 <= (tolerance := float(number)) < math.inf:
            return name.strip(), tolerance
    except ValueError:
        pass
    raise GateError(f"Cannot read the tolerance {text!r}. Write METRIC=LOSS, as in 'stoi=0.01'.")
