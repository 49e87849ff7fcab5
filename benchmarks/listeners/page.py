"""The tables of docs/which-metric.md."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.listeners.markdown import markdown
from pytest_maskbench.metrics.listeners.studies import Outcome, Tally
from pytest_maskbench.metrics.registry import CATALOG

PAGE = Path(__file__).parents[2] / "docs" / "which-metric.md"


def with_current_tables(page: str, outcomes: Sequence[Outcome]) -> str:
    tables = {"sides": _sides, "limits": _limits, "others": _others}
    tables |= {kind: partial(_correlations, kind) for kind in ("pearson", "kendall")}
    return re.sub(
        r"(<!-- (\w+): [^\n]*-->\n).*?(<!-- End -->)",
        lambda found: f"{found[1]}{tables[found[2]](outcomes)}\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def _title(outcome: Outcome) -> str:
    study = outcome.study
    return f"{study.processing}: {study.credit}, {study.scored}"


def _correlations(kind: str, outcomes: Sequence[Outcome]) -> str:
    names = [name for name in CATALOG if any(name in outcome.pearson for outcome in outcomes)]

    def row(outcome: Outcome) -> list[str]:
        found = getattr(outcome, kind)
        cells = (f"{found[name]:z.2f}" if name in found else "" for name in names)
        return [_title(outcome), str(outcome.points), *cells]

    return markdown(["processing: study, score", "points", *map(_label, names)], map(row, outcomes))


def _sides(outcomes: Sequence[Outcome]) -> str:
    header = ["processing: study, score", "A", "B", "all pairs", "two systems"]
    rows = (row for outcome in outcomes for row in _sides_in(outcome))
    return markdown([*header, "only A shows a gain", "only B shows a gain"], rows)


def _sides_in(outcome: Outcome) -> Iterator[list[str]]:
    by_metrics: dict[tuple[str, ...], list[Tally]] = defaultdict(list)
    for tally in outcome.tallies:
        by_metrics[tuple(tally.wins)].append(tally)
    title = _title(outcome)
    for names, tallies in by_metrics.items():
        a, b = sorted(names, key=lambda name: -_wins(tallies)[name])
        kinds = [[t for t in tallies if t.prefers_unprocessed == doubter] for doubter in (None, b, a)]
        counts = (f"{wins[a]} of {wins.total()}" if wins else "" for wins in map(_wins, [tallies, *kinds]))
        yield [title, _label(a), _label(b), *counts]
        title = ""


def _wins(tallies: Iterable[Tally]) -> Counter[str]:
    return sum((Counter(tally.wins) for tally in tallies), Counter())


def _limits(outcomes: Sequence[Outcome]) -> str:
    def row(outcome: Outcome) -> list[str]:
        models = "; ".join(f"{_label(name)}: {model}" for name, model in outcome.models.items())
        return [_title(outcome), outcome.study.limit, models]

    return markdown(["processing: study, score", "main limit", "measured with"], map(row, outcomes))


def _others(outcomes: Sequence[Outcome]) -> str:
    rows = []
    for outcome in outcomes:
        if others := [f"{name} {r:.2f}" for name, r in outcome.pearson.items() if name not in CATALOG]:
            rows.append([outcome.study.credit, ", ".join(others)])
    return markdown(["study", "Pearson's r"], rows)


def _label(name: str) -> str:
    return CATALOG[name].label
