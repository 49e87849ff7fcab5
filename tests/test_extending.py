"""A new measure is one file and one line, as docs/development.md says."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pytest_maskbench as mb
from pytest_maskbench.metrics.registry import CATALOG
from tests.project import PREAMBLE

MANUAL = (Path(__file__).parents[1] / "docs" / "development.md").read_text(encoding="utf-8")
QUIETER_NOISE = """
@mb.enhancer(oracle=True)
def tenth_of_the_noise(mixture):
    return mixture.oracle.speech + 0.1 * mixture.oracle.noise

mb.evaluate(tenth_of_the_noise, suite=sys.argv[1]).write("out")
"""


def test_a_waveform_measure_is_one_file_and_one_line(tmp_path, one_condition):
    package = shutil.copytree(Path(mb.__file__).parent, tmp_path / "pytest_maskbench")
    path, code, line = re.search(
        r"write `(\S+)`:\n\n```python\n(.*?)```\n\nAdd `(\S+)`", MANUAL, re.DOTALL
    ).groups()
    (tmp_path / path).write_text(code, encoding="utf-8")
    registry = package / "metrics" / "registry.py"
    registry.write_text(registry.read_text().replace("\n]\n", f"\n    {line}\n]\n", 1))

    command = [sys.executable, "-c", f"import sys\n{PREAMBLE}{QUIETER_NOISE}", one_condition]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)

    # The package under test does not know the metric, and reads it from the file.
    table = mb.load_results(tmp_path / "out").query("metric == 'correlation' and condition == 'all'")
    snrs_db = {"unprocessed": -5, "tenth_of_the_noise": 15}
    expected = {system: (1 + 10 ** (-snr / 10)) ** -0.5 for system, snr in snrs_db.items()}
    assert table.set_index("system").value.to_dict() == pytest.approx(expected, abs=0.01)
    assert table.ci_low.notna().all()
    assert "Correlation" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")


def test_no_module_outside_metrics_knows_a_metric_by_name():
    package = Path(mb.__file__).parent
    named = {
        (path.name, node.value)
        for path in set(package.rglob("*.py")) - set(package.glob("metrics/**/*.py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and node.value in CATALOG
    }
    assert named == set()
