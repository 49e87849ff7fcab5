import pytest

from pytest_maskbench.board.differences import Difference
from pytest_maskbench.board.table import Cell
from pytest_maskbench.metrics.declaration import Metric
from pytest_maskbench.metrics.registry import CATALOG
from pytest_maskbench.report.columns import written_column
from pytest_maskbench.report.notation import Notation
from pytest_maskbench.report.sentences import margin_text


def metric_in(unit):
    return Metric(name="m", label="M", direction="lower", meaning="", unit=unit)


@pytest.mark.parametrize(
    ("unit", "values", "texts"),
    [
        ("rate", [0.0087, 0.25, 0], ["0.87%", "25.00%", "0.00%"]),
        ("", [1.5, 2.34567, 0.012], ["1.500", "2.346", "0.012"]),
        ("", [1234.56, 20000], ["1235", "20000"]),
        ("", [2e-9, 1e-9], ["2.00e-09", "1.00e-09"]),
        ("ratio", [0.0012, 0.004, 0.5], ["0.0012", "0.0040", "0.5000"]),
        ("dB", [-0.01, 12.34], ["0.0", "12.3"]),
    ],
)
def test_a_column_has_one_precision(unit, values, texts):
    column = written_column(metric_in(unit), {value: Cell(value, None, None, 1) for value in values})
    assert [cell.value for cell in column.values()] == texts


@pytest.mark.parametrize(
    ("low", "high", "text"), [(0.2, 0.4, "0.200 to 0.400"), (0.0008, 0.0012, "0.0008 to 0.0012"), (1, 1, "")]
)
def test_an_intervals_ends_never_read_the_same(low, high, text):
    assert written_column(metric_in("fraction"), {0: Cell(low, low, high, 1)})[0].interval == text


@pytest.mark.parametrize(
    ("unit", "numbers", "text"),
    [
        ("fraction", (-0.1, -0.15, -0.05), "by 0.100 (95% interval 0.050 to 0.150)"),
        ("fraction", (-0.01, -0.03, 0.01), "by 0.010 (95% interval -0.010 to 0.030)"),
        ("fraction", (0.002, 0.0002, 0.0038), "by 0.0020 (95% interval 0.0002 to 0.0038)"),
        ("rate", (0.012, 0.005, 0.019), "by 1.20 points (95% interval 0.50 to 1.90)"),
        ("fraction", (0.1, None, None), "by 0.100"),
    ],
)
def test_a_margin_shows_which_side_of_zero_its_ends_lie_on(unit, numbers, text):
    assert margin_text(Difference(metric_in(unit), *numbers, None)) == text


@pytest.mark.parametrize("name", ["eer", "wer"])
def test_error_rates_are_in_percent(name):
    assert Notation.of(CATALOG[name], [0.433]).value(0.433) == "43.30%"
