"""Finding the systems and the metrics that a project declares."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from pytest_maskbench.errors import InputError
from pytest_maskbench.systems.chain import with_models_alone
from pytest_maskbench.systems.declaration import Declaration, declarations_in, declarations_of, name_of
from pytest_maskbench.systems.system import System, systems_of
from pytest_maskbench.systems.user_metric import UserMetric


class Discovery:
    def __init__(self) -> None:
        self.systems: dict[System, str] = {}
        """Each with the pytest argument that runs it."""
        self.files: list[str] = []
        self.skipped: list[str] = []
        self.metrics: list[UserMetric] = []
        self._found: dict[object, list[System]] = {}

    def in_module(self, module: ModuleType, nodeid: str) -> list[System]:
        """A system that several files import belongs to the first."""
        found = self._add_all(declarations_in(module))
        self.files.append(nodeid)
        for system in found:
            self.systems.setdefault(system, f"{nodeid}::{system.name}")
        return [system for system in found if self.systems[system] == f"{nodeid}::{system.name}"]

    def note_skipped(self, path: Path, nodeid: str) -> None:
        """A file or folder that skipped itself, as by `importorskip`, if it may hold systems."""
        files = path.rglob("*.py") if path.is_dir() else [path]
        if any(file.match("bench_*.py") or b"pytest_maskbench" in file.read_bytes() for file in files):
            self.skipped.append(nodeid)

    def in_package(self, reference: str) -> list[System]:
        module_name, _, attribute = reference.partition(":")
        try:
            target = getattr(import_module(module_name), attribute)
        except (ImportError, AttributeError, ValueError, TypeError) as error:
            raise InputError(f"--maskbench-system={reference}: {error}. Write MODULE:ATTR.") from None
        if not declarations_of(target):
            raise InputError(f"{reference} has no maskbench decorator, such as @mb.mask_estimator.")
        found = self._add_all({made: name_of(made, [attribute]) for made in declarations_of(target)})
        new = [system for system in found if system not in self.systems]
        self.systems |= dict.fromkeys(new, f"--maskbench-system={reference}")
        return new

    def _add_all(self, named: dict[Declaration, str]) -> list[System]:
        return [system for each in with_models_alone(named).items() for system in self._add(*each)]

    def _add(self, declaration: Declaration, name: str) -> list[System]:
        if declaration.identity not in self._found:
            is_metric = declaration.kind == "metric"
            self.metrics += [UserMetric(declaration, name)] if is_metric else []
            self._found[declaration.identity] = [] if is_metric else systems_of(declaration, name)
        return self._found[declaration.identity]
