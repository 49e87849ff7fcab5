"""Time and weigh the leaderboard page: `python -m benchmarks.speed.page`.

The results are made up, in the shape of the librispeech suite. Scores are drawn at random, so that about
half of all pairs disagree, which is more than on a real board. The examples are 4 s clips of noise.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.timing import best_times, print_table
from pytest_maskbench.board.board import Board
from pytest_maskbench.report.page import render_page
from pytest_maskbench.results.evidence import Evidence
from pytest_maskbench.results.model import Results
from tests.report.boards import crowd, evidence_of, results_of, standard_design

# Mask systems and speaker models.
BOARDS = ((1, 0), (8, 4), (100, 0), (0, 100))


def build(results: Results, evidence: Evidence) -> str:
    return render_page(Board(results), evidence)


def rows() -> Iterator[list[str]]:
    for masks, speakers in BOARDS:
        entries = crowd(masks, speakers)
        results = results_of(entries, standard_design())
        evidence = evidence_of(results, seconds=4)
        analysis, whole = best_times(partial(Board, results), partial(build, results, evidence), rounds=1)
        board = Board(results)
        megabytes = len(render_page(board, evidence).encode()) / 1e6
        counts = (f"{count:,}" for count in (masks, speakers, len(board.findings)))
        yield [*counts, f"{analysis:.1f} s", f"{whole:.1f} s", f"{megabytes:.1f} MB"]


def main(data: Path) -> None:
    """`data` is not read: every speed benchmark takes it."""
    print_table(
        ["mask systems", "speaker models", "pairs flagged", "analysis", "with the page", "size"], rows()
    )


if __name__ == "__main__":
    main(Path())
