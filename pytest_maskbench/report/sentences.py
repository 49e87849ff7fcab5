"""Values and findings in words, shared by the terminal, the Markdown and the page."""

from pytest_maskbench.board.chains import HarmfulFrontEnd
from pytest_maskbench.board.differences import Difference
from pytest_maskbench.board.disagreements import Disagreement
from pytest_maskbench.board.findings import Finding
from pytest_maskbench.board.groups import Reversal
from pytest_maskbench.board.table import Cell
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.suites.design import ALL

TASK_TITLES = {"mask": "Masks and enhancers", "speaker": "Speaker models"}
NO_DISAGREEMENT = "No disagreement beyond noise: no two headline metrics prefer opposite systems."
_DECIMALS = {
    "dB": 1,
    "ms": 1,
    "units": 1,
    "ratio": 2,
    "rate": 3,
    "fraction": 3,
    "correlation": 3,
    "cost": 3,
    "bits": 3,
}


def number(metric: Metric, value: float, *, signed: bool = False) -> str:
    sign = "+" if signed else ""
    decimals = _DECIMALS.get(metric.unit)
    # A user's metric can be on any scale, and a real-time factor can be tiny.
    if decimals is None or (metric.unit == "ratio" and 0 < abs(value) < 0.1 and not signed):
        return f"{value:{sign}z.4g}" if abs(value) >= 0.1 else f"{value:{sign}z.2g}"
    # Good speaker models differ in the second digit of a percentage.
    decimals += "eer" in metric.name.split("_") and 0 < abs(value) < 0.1
    return f"{value:{sign}z.{decimals}f}"


def interval_text(metric: Metric, cell: Cell | Difference) -> str:
    if cell.low is None or cell.high is None:
        return ""
    return f"{number(metric, cell.low)} to {number(metric, cell.high)}"


def rank_text(cell: Cell | None) -> str:
    if cell is None or cell.rank is None:
        return ""
    best, worst = cell.rank
    return str(best) if best == worst else f"{best}-{worst}"


def condition_text(condition: str) -> str:
    return "overall" if condition == ALL else f"in {condition}"


def _margin(difference: Difference) -> str:
    """The size of a difference, whichever way it points, with enough digits to show that it is not 0."""
    assert difference.low is not None
    assert difference.high is not None
    sizes = abs(difference.value), *sorted((abs(difference.low), abs(difference.high)))
    size, low, high = (number(difference.metric, size) for size in sizes)
    if float(low) == 0:
        size, low, high = (f"{size:.2g}" for size in sizes)
    return f"by {size} (95% interval {low} to {high})"


def disagreement_sentence(condition: str, flag: Disagreement) -> str:
    where = condition_text(condition)
    return (
        f"{where[0].upper()}{where[1:]}, {flag.a.metric.label} prefers {flag.preferred_by_a} "
        f"{_margin(flag.a)}, but {flag.b.metric.label} prefers {flag.preferred_by_b} {_margin(flag.b)}."
    )


def reversal_sentence(condition: str, flag: Reversal) -> str:
    where = condition_text(condition)
    return (
        f"{where[0].upper()}{where[1:]}, {flag.a.metric.label} prefers {flag.preferred_in_a} "
        f"{_margin(flag.a)} where {flag.attribute} is {flag.group_a}, but {flag.preferred_in_b} "
        f"{_margin(flag.b)} where it is {flag.group_b}."
    )


def _also_flagged(conditions: list[str], quoted: str) -> str:
    others = [condition for condition in conditions if condition != quoted]
    where = ", ".join(others) if len(others) <= 3 else f"{len(others)} conditions"
    return f" The pair is also flagged in {where}." if others else ""


def finding_sentence(finding: Finding) -> str:
    also = _also_flagged(finding.conditions, finding.condition)
    return disagreement_sentence(finding.condition, finding.lead) + also


def front_end_sentence(flag: HarmfulFrontEnd) -> str:
    helps, harms = (
        f"{gain.difference.metric.label} {condition_text(gain.condition)} {_margin(gain.difference)}"
        for gain in (flag.helps, flag.harms)
    )
    return (
        f"{flag.chain.front_end} improves {helps}, but in the chain {flag.chain.name} it worsens "
        f"{flag.chain.speaker_model}'s {harms}.{_also_flagged(flag.conditions, flag.harms.condition)}"
    )


def listeners_sentence(finding: Finding) -> str:
    """Empty where there is no prediction."""
    listeners = finding.listeners
    if listeners is None:
        return ""
    values = sorted((listeners.contrast.first, listeners.contrast.second), reverse=True)
    side = f"favour {listeners.prefers}" if listeners.prefers else "do not separate them"
    return (
        f"Predicted words {side} {condition_text(listeners.condition)}, "
        f"{values[0]:.0%} against {values[1]:.0%} (fitted to one study of binary masks in babble at -5 dB)."
    )
