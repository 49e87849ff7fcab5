"""Tables to take away, as `maskbench table` prints them and the page's buttons save them."""

from pytest_maskbench.report.exports.csv import as_csv
from pytest_maskbench.report.exports.latex import as_latex
from pytest_maskbench.report.exports.markdown import as_markdown

WRITERS = {"markdown": as_markdown, "latex": as_latex, "csv": as_csv}
