"""What an exported table holds, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.table import Row, Table
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.report.columns import Written, written_columns
from pytest_maskbench.report.sentences import FLOORS, TASK_TITLES, fewer_conditions, suite_title, table_title

# Plain text, and runs of text by system, which the page sorts and filters before it joins them.
Parts = list[str | dict[str, str]]


def joined(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else "".join(part.values()) for part in parts)


@dataclass(frozen=True)
class Panel:
    """One test set's columns."""

    board: Board
    table: Table
    metrics: list[Metric]

    @property
    def suite(self) -> str:
        return suite_title(self.board.results.suite)

    @property
    def title(self) -> str:
        return f"{self.suite}, {table_title(self.board, self.table)}"

    @cached_property
    def written(self) -> dict[str, dict[str, Written]]:
        return written_columns(self.table)


@dataclass(frozen=True)
class Figure:
    """A value or a change. `text` is empty where there is none."""

    text: str = ""
    interval: str = ""
    best: bool = False


@dataclass(frozen=True)
class Sheet:
    """The panels of one task, side by side."""

    panels: list[Panel]

    @cached_property
    def labels(self) -> dict[str, str]:
        """By system, in the first panel's order, with oracles last."""
        rows: dict[str, list[Row]] = {}
        for row in (row for panel in self.panels for row in panel.table.rows):
            rows.setdefault(row.system.name, []).append(row)
        labels = {}
        for name, own in sorted(rows.items(), key=lambda item: item[1][0].system.oracle):
            remarks = ["oracle"] * any(row.system.oracle for row in own)
            remarks += dict.fromkeys(row.status for row in own if row.status != "ok")
            labels[name] = name + (f" ({', '.join(remarks)})" if remarks else "")
        return labels

    @property
    def metrics(self) -> list[Metric]:
        return [metric for panel in self.panels for metric in panel.metrics]

    @cached_property
    def values(self) -> dict[str, list[Figure]]:
        return {
            name: [Figure(c.value, c.interval, c.best) if c else Figure() for c in self._cells(name)]
            for name in self.labels
        }

    @cached_property
    def changes(self) -> dict[str, list[Figure]]:
        """For the systems that have any."""
        return {
            name: [Figure(c.gain, c.gain_interval) if c else Figure() for c in self._cells(name)]
            for name in self.labels
            if any(cell and cell.gain for cell in self._cells(name))
        }

    @property
    def change_title(self) -> str:
        return f"Change from {FLOORS[self.panels[0].table.task]}"

    @property
    def caption(self) -> str:
        figures = [figure for row in self.values.values() for figure in row]
        changes = [figure for row in self.changes.values() for figure in row]
        oracles = any(row.system.oracle for panel in self.panels for row in panel.table.rows)
        titles = "; ".join(panel.title for panel in self.panels)
        remarks = {
            f"{TASK_TITLES[self.panels[0].table.task]} on {titles}.": True,
            **{
                f"On {panel.suite}, {metric.label} is the mean of {share}.": True
                for panel in self.panels
                for metric in panel.metrics
                if (share := fewer_conditions(panel.board, panel.table, metric))
            },
            "In brackets are 95% intervals.": any(figure.interval for figure in figures),
            "Those of changes are paired.": any(figure.interval for figure in changes),
            "pp: percentage points.": any(figure.text.endswith("pp") for figure in changes),
            "Bold: no other system is better beyond noise.": any(figure.best for figure in figures),
            "Oracles are compared only with each other.": oracles,
        }
        return " ".join(remark for remark, applies in remarks.items() if applies)

    def _cells(self, system: str) -> Iterator[Written | None]:
        return (panel.written.get(m.name, {}).get(system) for panel in self.panels for m in panel.metrics)


def sheets_of(panels: Sequence[Panel]) -> list[Sheet]:
    ordered = sorted(panels, key=lambda panel: panel.table.task)
    return [Sheet(list(group)) for _, group in groupby(ordered, key=lambda panel: panel.table.task)]
