"""The page says how to make a row again."""

import html
import re
import subprocess

import joblib
import yaml

from tests.project import FLOOR, PREAMBLE


def test_a_row_names_its_package_its_folder_and_what_it_imports(project):
    (project.path / "pyproject.toml").write_text('[project]\nname = "quiet-net"\nversion = "1.4"\n')
    folder = project.pytester.mkdir("bench")
    (folder / "pytest.ini").write_text("[pytest]\n")
    lazy = FLOOR.replace("    return", "    import yaml\n    return")
    (folder / "bench_mine.py").write_text(f"{PREAMBLE}import os\nfrom joblib import Memory\n{lazy}")
    author = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (
        ["init"],
        ["remote", "add", "origin", "https://ann:hunter2@git.example/private"],
        [*author, "commit", "--allow-empty", "-m", "Start"],
    ):
        subprocess.run(["git", *command], check=True, capture_output=True)
    commit = subprocess.check_output(["git", "rev-parse", "--short=12", "HEAD"], text=True).strip()

    assert project.run("bench", "-k", "ssn", f"--maskbench-out={project.out}").ret == 0
    page = (project.out / "index.html").read_text(encoding="utf-8")
    text = html.unescape(re.sub("<.*?>", "", page))
    assert f"Get quiet-net 1.4, at commit {commit}." in text
    assert f"what bench_mine.py imports: PyYAML {yaml.__version__}, joblib {joblib.__version__}." in text
    assert "In the folder bench, run:" in text
    assert "git.example" not in page + (project.out / "results.json").read_text(encoding="utf-8")
