"""The files that a run leaves."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path

from pytest_maskbench.board.board import Board
from pytest_maskbench.data.files import discard, write_files
from pytest_maskbench.gates.outcome import Outcome
from pytest_maskbench.report import badge
from pytest_maskbench.report.page import render_page
from pytest_maskbench.report.tables import disagreements_csv, groups_csv, results_csv
from pytest_maskbench.results.evidence import Evidence, discard_evidence, evidence_files
from pytest_maskbench.results.file import FILE_NAME, results_json
from pytest_maskbench.results.folder import is_ours, mark, refuse_to_overwrite
from pytest_maskbench.results.provenance import anonymous

PAGE = "index.html"
_BADGE_OPENING = r'\s*<svg [^>]*class="maskbench"'


def write_output(
    board: Board,
    evidence: Evidence,
    folder: Path,
    outcomes: Sequence[Outcome] = (),
    *,
    self_reported: bool = False,
    links: Sequence[tuple[str, str]] = (),
) -> Path:
    """Replace all of the files, or none, in a folder that the caller has claimed. Returns the page."""
    board = copy(board)
    board.notes = [*(_gate_note(outcome) for outcome in outcomes if not outcome.passed), *board.notes]
    examples = evidence_files(board.results, evidence, folder)
    current_badges = {folder / badge.FOLDER / name: svg for name, svg in badge.badges(board).items()}
    refuse_to_overwrite(dict.fromkeys(current_badges, _BADGE_OPENING))
    write_files(
        {
            folder / FILE_NAME: results_json(board.results),
            folder / "results.csv": results_csv(board),
            folder / "groups.csv": groups_csv(board),
            folder / "disagreements.csv": disagreements_csv(board),
            folder / PAGE: render_page(board, evidence, self_reported=self_reported, links=links),
            **current_badges,
            **examples,
        }
    )
    mark(folder, unfinished=False)
    our_badges = {path for path in folder.glob(f"{badge.FOLDER}/*.svg") if is_ours(path, _BADGE_OPENING)}
    for stale in our_badges - current_badges.keys():
        discard(stale)
    discard_evidence(folder, but=examples)
    return folder / PAGE


def _gate_note(outcome: Outcome) -> str:
    first, *others = outcome.message.splitlines()
    return anonymous(
        f"A gate failed: {first}" + (f" (and {len(others)} more lines in the log)" if others else "")
    )
