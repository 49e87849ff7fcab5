"""A board's short form as HTML for a notebook, with no script."""

from pytest_maskbench.board.board import Board
from pytest_maskbench.report.rendering import template
from pytest_maskbench.report.summary import MOST_FINDINGS, MOST_TABLES
from pytest_maskbench.report.vocabulary import VOCABULARY


def notebook_html(board: Board) -> str:
    tables = [table for task in board.tasks for table in board.opening_tables(task)[:MOST_TABLES]]
    return template("notebook.html").render(VOCABULARY, board=board, tables=tables, most=MOST_FINDINGS)
