"""The gate that fails when two headline metrics prefer different systems."""

from pytest_maskbench.board.board import Board
from pytest_maskbench.board.differences import ALPHA
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.systems.system import UNPROCESSED


def no_disagreement(board: Board) -> Outcome:
    """A flag is corrected within its table. A gate looks at every table, so it corrects for that too."""
    tables = board.distinct_tables
    flags = [
        (table.condition, flag)
        for table in tables
        for flag in table.disagreements
        if UNPROCESSED not in (flag.preferred_by_a, flag.preferred_by_b)
    ]
    lines = [
        f"[{condition}] {flag.a.metric.name} prefers {flag.preferred_by_a}, "
        f"but {flag.b.metric.name} prefers {flag.preferred_by_b}"
        for condition, flag in flags
        if flag.p * len(tables) <= ALPHA
    ]
    if all(UNPROCESSED in pair for pair in board.tested_pairs):
        lines.append(
            "Disagreement cannot be tested: that needs two systems of one kind, both with intervals on two "
            "headline metrics."
        )
    weak = f" {len(flags)} flagged within a table did not hold over all {len(tables)}." if flags else ""
    return Outcome(
        "disagreement", not lines, "\n".join(lines) or f"No two metrics disagree beyond noise.{weak}"
    )
