"""Values and findings in words, shared by the terminal, the Markdown and the page."""

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.chains import HarmfulFrontEnd
from pytest_maskbench.board.differences import Difference
from pytest_maskbench.board.disagreements import Disagreement
from pytest_maskbench.board.findings import Finding
from pytest_maskbench.board.groups import Reversal
from pytest_maskbench.board.table import Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report.notation import Notation
from pytest_maskbench.report.study_sentences import study_sentence
from pytest_maskbench.suites.design import ALL, Design

TASK_TITLES = {"mask": "Masks and enhancers", "speaker": "Speaker models"}
# What a row's change is measured from.
FLOORS = {"mask": "unprocessed", "speaker": "the model alone"}
NO_DISAGREEMENT = "No disagreement beyond noise: no two headline metrics prefer opposite systems."


def number(metric: Metric, value: float, *, signed: bool = False) -> str:
    """A value that stands alone, or a change if `signed`."""
    notation = Notation.of(metric, [value])
    return notation.change(value) if signed else notation.value(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def condition_text(condition: str) -> str:
    return "overall" if condition == ALL else f"in {condition}"


def conditions_text(conditions: list[str]) -> str:
    real = [condition for condition in conditions if condition != ALL]
    named = ", ".join(real) if len(real) <= 3 else counted(len(real), "condition")
    return " and ".join(condition_text(each) for each in (ALL if ALL in conditions else "", named) if each)


def suite_title(suite: Design) -> str:
    """For what is seen away from the board and its notes."""
    return suite.name + " (illustrative)" * suite.illustrative + " (not standard)" * (not suite.standard)


def table_title(board: Board, table: Table) -> str:
    count = len(board.results.suite.condition_names(table.task))
    return (
        table.condition
        if table.condition != ALL
        else f"mean of {count} conditions"
        if count > 1
        else "all trials"
    )


def fewer_conditions(board: Board, table: Table, metric: Metric) -> str:
    """Says so where a metric's mean leaves out conditions in which it has no meaning."""
    own, every = (len(board.results.suite.condition_names(table.task, each)) for each in (metric, None))
    return f"{own} of {every} conditions" if table.condition == ALL and own < every else ""


def margin_text(difference: Difference) -> str:
    """The size of a difference, whichever way it points. An end below 0 lies on the other side."""
    notation = Notation.of(difference.metric, [difference.value])
    side = -1 if difference.value < 0 else 1
    ends = sorted(side * end for end in (difference.low, difference.high) if end is not None)
    size, *interval = notation.telling([side * difference.value, *ends])
    points = " points" if notation.percent else ""
    return f"by {size}{points}" + (f" (95% interval {' to '.join(interval)})" if interval else "")


def _opening(condition: str) -> str:
    where = condition_text(condition)
    return where[0].upper() + where[1:]


def disagreement_sentence(condition: str, flag: Disagreement) -> str:
    return (
        f"{_opening(condition)}, {flag.a.metric.label} prefers {flag.preferred_by_a} "
        f"{margin_text(flag.a)}, but {flag.b.metric.label} prefers {flag.preferred_by_b} "
        f"{margin_text(flag.b)}."
    )


def _also(conditions: list[str]) -> str:
    return f" The same holds {conditions_text(conditions)}." if conditions else ""


def reversal_sentence(condition: str, flag: Reversal) -> str:
    return (
        f"{_opening(condition)}, {flag.a.metric.label} prefers {flag.preferred_in_a} "
        f"{margin_text(flag.a)} where {flag.attribute} is {flag.group_a}, but {flag.preferred_in_b} "
        f"{margin_text(flag.b)} where it is {flag.group_b}."
    )


def finding_sentence(finding: Finding) -> str:
    flag = finding.lead
    parts = [disagreement_sentence(finding.condition, flag) + _also(finding.repeated_in)]
    for metric, other in ((flag.a.metric, flag.preferred_by_b), (flag.b.metric, flag.preferred_by_a)):
        if conditions := finding.reversed_in(metric):
            parts.append(f"{metric.label} prefers {other} instead {conditions_text(conditions)}.")
    return " ".join([*parts, study_sentence(flag, finding.precedent(finding.condition, flag))])


def front_end_sentence(flag: HarmfulFrontEnd) -> str:
    helps, harms = (
        f"{gain.difference.metric.label} {condition_text(gain.condition)} {margin_text(gain.difference)}"
        for gain in (flag.helps, flag.harms)
    )
    others = [condition for condition in flag.conditions if condition != flag.harms.condition]
    return (
        f"{flag.chain.front_end} improves {helps}, but in the chain {flag.chain.name} it worsens "
        f"{flag.chain.speaker_model}'s {harms}.{_also(others)}"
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
