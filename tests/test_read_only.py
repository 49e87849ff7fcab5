"""A cache, an install or an output folder that may not be written to."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import pytest_maskbench
from tests.project import CEPSTRUM

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@contextmanager
def read_only(folder):
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        assert python("-c", f"open({str(folder / 'probe')!r}, 'w')")[0] == 1
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def python(*arguments):
    """Its status and output. Root gives up its right to ignore permissions."""
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if not os.geteuid() else []
    done = subprocess.run([*drop, sys.executable, *arguments], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_a_read_only_cache_serves_what_it_holds_and_says_what_to_do_otherwise(project, tmp_path, monkeypatch):
    monkeypatch.setenv("MASKBENCH_CACHE", str(tmp_path))
    project.bench(CEPSTRUM)
    (tmp_path / "shelves").mkdir()
    with read_only(tmp_path):
        status, output = python("-m", "pytest", *project.arguments())
    assert status == pytest.ExitCode.USAGE_ERROR, output
    assert "Set MASKBENCH_CACHE to a writable folder" in output

    assert project.run("-k", "clean").ret == 0
    before = project.value("cepstrum", "eer", "clean")
    with read_only(tmp_path):
        status, output = python("-m", "pytest", *project.arguments())
        cleared = python("-m", "pytest_maskbench", "cache", "--clear")
    assert status == pytest.ExitCode.TESTS_FAILED, output
    assert "1 failed, 1 passed" in output
    assert "Set MASKBENCH_CACHE to a writable folder" in output
    assert project.value("cepstrum", "eer", "clean") == before
    assert cleared[0] == 1
    assert cleared[1].startswith("maskbench cache: Cannot write to the cache")


def test_a_read_only_install_without_a_home(tmp_path, monkeypatch):
    package = Path(pytest_maskbench.__file__).parent
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__pycache__", "demo"))
    for name in ("HOME", "XDG_CACHE_HOME", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    with read_only(tmp_path):
        _, output = python("-c", "import pytest_maskbench as mb; print(mb.__file__, mb.eer([2, 3], [0, 1]))")
    assert output.split() == [str(tmp_path / package.name / "__init__.py"), "0.0"]


def test_a_read_only_output_folder_is_refused_before_the_work(tmp_path):
    (tmp_path / ".resume").mkdir()
    with read_only(tmp_path):
        (tmp_path / ".resume").chmod(0o755)
        status, output = python("-m", "pytest_maskbench", "score", "--key=none", "none", "-o", tmp_path)
    assert status == 1
    assert output.startswith("maskbench score: Cannot write results to")
