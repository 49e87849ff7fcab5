"""A badge for each system's README: its suite and its score on the lead metric."""

import re
from dataclasses import dataclass

from pytest_maskbench.board.board import Board
from pytest_maskbench.data.files import digest_of
from pytest_maskbench.report.escaping import markdown_text
from pytest_maskbench.report.rendering import template
from pytest_maskbench.report.sentences import number, suite_title
from pytest_maskbench.systems.system import UNPROCESSED

FOLDER = "badges"
# Lower case only, since file systems may ignore case; and none of Windows' device names.
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9_]{1,60}")


@dataclass(frozen=True)
class Badge:
    file_name: str
    label: str
    score: str
    ranked: bool

    @property
    def text(self) -> str:
        return f"{self.label}: {self.score}"

    @property
    def svg(self) -> str:
        return template("badge.svg").render(badge=self)

    @property
    def markdown_text(self) -> str:
        return markdown_text(self.text)

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.file_name}"


def badges(board: Board) -> dict[str, str]:
    """SVG by file name. A system keeps its file name whatever else is on the board."""
    return {badge.file_name: badge.svg for badge in badges_by_system(board).values()}


def badges_by_system(board: Board) -> dict[str, Badge]:
    """Oracles get none: out of context, their scores would pass for a real system's."""
    label = "maskbench " + "".join(filter(str.isprintable, suite_title(board.results.suite)))
    found = {}
    for table in map(board.table, board.tasks):
        for row in table.rows:
            if row.system.oracle or row.system.name == UNPROCESSED:
                continue
            score, ranked = "unranked", False
            if table.lead and (cell := row.cells.get(table.lead.name)):
                score, ranked = f"{table.lead.label} {number(table.lead, cell.value)}", True
            found[row.system.name] = Badge(_file_name(row.system.name), label, score, ranked)
    return found


def _file_name(system: str) -> str:
    if _PLAIN_NAME.fullmatch(system):
        return f"{system}.svg"
    words = re.findall(r"[a-z0-9_]+", system.lower()[:60])
    return "-".join([*(words or ["system"]), digest_of(system)[:8]]) + ".svg"
