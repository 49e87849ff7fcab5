"""maskbench init"""

import json
import shlex
from argparse import ArgumentParser, Namespace
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from pytest_maskbench import __version__
from pytest_maskbench.data.files import write_files
from pytest_maskbench.results.file import read_results

_TEMPLATES = Path(__file__).with_name("starter")
# What marks each file as pytest's configuration. A new pytest.ini would silently take its place.
_CONFIGURATIONS = {
    **dict.fromkeys(["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"], b""),
    "pyproject.toml": b"[tool.pytest",
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}
BASELINE = "baseline.json"
_RESULTS = "maskbench-results"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: here")


def run(arguments: Namespace) -> None:
    folder: Path = arguments.folder
    commands, advice = _install_commands()
    workflow = _template("workflow.yml").replace("INSTALL_COMMANDS", "\n          ".join(commands))
    files = {folder / ".github/workflows/maskbench.yml": workflow}
    keys = {"maskbench_suite": "demo"}
    if not any(folder.glob("bench_*.py")):
        files[folder / "bench_starter.py"] = _template("bench_starter.py")
        keys["maskbench_gate"] = "floor_tracker stoi >= 0.6"
    if (folder / BASELINE).exists():
        keys |= {"maskbench_suite": _suite_of(folder / BASELINE), "maskbench_baseline": BASELINE}
    else:
        advice += (
            f"To fail on any real loss, add the key maskbench_baseline = {BASELINE}, run once with "
            "--maskbench-update-baseline, and commit that file.\n"
        )
    existing = _configuration_in(folder)
    if not existing:
        files[folder / "pytest.ini"] = f"[pytest]\n{_as_text(keys, toml=False)}"
    new = {path: text for path, text in files.items() if not (path.exists() or path.is_symlink())}
    ignoring = _ignoring_results(folder / ".gitignore")
    write_files({**new, **ignoring})
    for path in files:
        print(f"Wrote {path}" if path in new else f"Kept {path}, which exists")
    for path in ignoring:
        print(f"Added {_RESULTS}/ to {path}")
    if existing and b"maskbench_" not in existing.read_bytes():
        print(f"\nAdd these to pytest's section of {existing}:\n")
        print(_as_text(keys, toml=existing.suffix == ".toml"))
    print(f"{advice}Next: pytest --maskbench bench_*.py")


def _ignoring_results(gitignore: Path) -> dict[Path, bytes]:
    """The file with one more line, unless it speaks of the results already. Git follows no link here."""
    old = gitignore.read_bytes() if gitignore.is_file() else b""
    if _RESULTS.encode() in old or gitignore.is_symlink():
        return {}
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    ended = old + newline if old and not old.endswith(b"\n") else old
    return {gitignore: ended + f"{_RESULTS}/".encode() + newline}


def _as_text(keys: dict[str, str], *, toml: bool) -> str:
    if toml:
        keys = {key: json.dumps([value] if key == "maskbench_gate" else value) for key, value in keys.items()}
    return "".join(f"{key} = {value}\n" for key, value in keys.items())


def _suite_of(baseline: Path) -> str:
    """As the baseline's own run named it."""
    words = (word for system in read_results(baseline).systems for word in shlex.split(system.command))
    return next((word.partition("=")[2] for word in words if word.startswith("--maskbench-suite=")), "demo")


def _template(name: str) -> str:
    return (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")


def _configuration_in(folder: Path) -> Path | None:
    """In the folder or above it, as pytest looks."""
    candidates = (
        parent / name for parent in (folder.resolve(), *folder.resolve().parents) for name in _CONFIGURATIONS
    )
    return next((c for c in candidates if c.is_file() and _CONFIGURATIONS[c.name] in c.read_bytes()), None)


def _install_commands() -> tuple[list[str], str]:
    """CI installs this very release, from where this copy came, and never a namesake from an index."""
    origin = json.loads(distribution("pytest-maskbench").read_text("direct_url.json") or "{}")
    pinned = f"python -m pip install 'pytest-maskbench[xdist]=={__version__}'"
    if not origin:
        return [pinned], ""
    url = urlsplit(origin["url"])
    if "vcs_info" in origin and url.scheme == "https":
        public = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
        source = f"pytest-maskbench[xdist] @ git+{public}@{origin['vcs_info']['commit_id']}"
        return [f"python -m pip install {shlex.quote(source)}"], ""
    local = f"python -m pip install --no-index --no-deps --find-links wheels pytest-maskbench=={__version__}"
    return [local, pinned], (
        "This copy of pytest-maskbench was not installed from a public address, so the workflow looks for "
        "its wheel in wheels/. Make it with `pip wheel --no-deps -w wheels CLONE` and commit it, "
        "or put a git URL in the workflow's install step.\n"
    )
