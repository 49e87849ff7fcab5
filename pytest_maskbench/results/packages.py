"""The packages that someone would need, to run a system again."""

import ast
import sys
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distributions, packages_distributions, version
from pathlib import Path

# Every run has these, and names them apart.
_ALWAYS_THERE = {"numpy", "scipy", "pytest", "pytest_maskbench", *sys.stdlib_module_names}
_distributions_by_module = cache(packages_distributions)


def package_in(folder: Path) -> str | None:
    """The name and version that the folder's pyproject.toml declares."""
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        name = project["name"]
        installed = next((found.version for found in distributions(name=name)), "")
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return f"{name} {project.get('version', installed)}".strip()


def packages_imported_by(files: Iterable[Path]) -> dict[str, str]:
    """With their versions."""
    modules = {module for file in files for module in _imports(file)} - _ALWAYS_THERE
    names = {name for module in modules for name in _distributions_by_module().get(module, ())}
    return {name: version(name) for name in sorted(names)}


def _imports(file: Path) -> Iterator[str]:
    """Top-level names, read from the source, since a function may import only when it runs."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
