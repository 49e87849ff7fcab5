"""Whether a saved item was made by the code, the declared files and the suite that are here now."""

import os
import sys
import sysconfig
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType

from pytest_maskbench.arrays import Floats
from pytest_maskbench.data.cache.store import cache_folder, source_digest
from pytest_maskbench.data.files import content_digest, digest_of, write_files
from pytest_maskbench.results.journal import Stamp
from pytest_maskbench.run.plan import Request
from pytest_maskbench.systems.system import System
from pytest_maskbench.systems.user_metric import UserMetric

_NOT_THE_PROJECTS = (Path(__file__).parents[1], Path(sysconfig.get_path("stdlib")))


class Sources:
    """The project's loaded modules, and each system's `depends=` files."""

    def __init__(self, root: Path, request: Request, own: Sequence[UserMetric], started: float) -> None:
        self._root, self._started = root, started
        suite = request.stimuli.suite
        # What a project's metric gives stands for whatever weights it has loaded.
        samples = [(name, f"{value:.4g}") for metric in own for name, value in metric.sample.items()]
        texts = [utterance.recording.text for utterance in suite.roles.test]
        setting = suite.fingerprint, texts, repr(request.selection.metrics), samples, request.wants_evidence
        self._setting = digest_of(setting, sys.version, _installed_packages(), source_digest(""))
        self._modules: dict[str, str] = {}
        self._seen: set[str] = set()
        self._files = cache(self._digest_files)
        self._key = cache(self._make_key)
        self._look()

    def _look(self) -> None:
        """Hash any modules that have been loaded since the last look."""
        waiting: list[tuple[str, object]] = list(sys.modules.items())
        while waiting:
            name, module = waiting.pop()
            # Through vars(), since asking a lazy module for an attribute would load it.
            members = vars(module) if issubclass(type(module), ModuleType) else {}
            file = members.get("__file__")
            if not isinstance(file, str) or file in self._seen or name in ("__main__", "__mp_main__"):
                continue
            self._seen.add(file)
            if path := _project_file(file):
                # What is on disk now may not be what was loaded.
                edited = self._started < path.stat().st_mtime <= time.time()
                self._modules[self._key(path)] = "edited during the run" if edited else content_digest(path)
                # A module that was loaded from its path is known only to whoever holds it.
                waiting += members.items()

    def code(self, system: System) -> str:
        return digest_of(sorted(self._modules.values()), self._files(system))[:16]

    def stamp(self, system: System, probes: Floats) -> Stamp:
        self._look()
        return Stamp(context=self._context(system), modules=dict(self._modules), probes=probes)

    def is_current(self, system: System, stamp: Stamp) -> bool:
        """Call it before any system has run, while only the modules that collection loads are known."""
        return (
            stamp.context == self._context(system)
            and self._modules.keys() <= stamp.modules.keys()
            and all((p := self._file(key)) and content_digest(p) == was for key, was in stamp.modules.items())
        )

    def _context(self, system: System) -> str:
        options = system.options
        declared = (
            options.rate,
            options.oracle,
            repr(options.grid),
            options.threshold,
            options.delay,
            options.batch,
        )
        scoring = (options.llr, options.norm, options.cohort_size, options.calibrate)
        chain = options.process_enrolment, [(part.name, self._context(part)) for part in system.parts]
        return digest_of(
            self._setting, system.declaration.kind, declared, scoring, chain, self._files(system)
        )

    def _digest_files(self, system: System) -> list[str | None]:
        return [content_digest(path) if path.exists() else None for path in system.files]

    def _make_key(self, path: Path) -> str:
        """A results folder may be published, so a path outside the project stays in the cache."""
        if path.is_relative_to(self._root):
            return f"./{path.relative_to(self._root).as_posix()}"
        key = digest_of(str(path))[:24]
        if not _kept_path(key).exists():
            write_files({_kept_path(key): bytes(path)})
        return key

    def _file(self, key: str) -> Path | None:
        if key.startswith("./"):
            path = self._root / key
        elif _kept_path(key).is_file():
            path = Path(os.fsdecode(_kept_path(key).read_bytes()))
        else:
            return None
        return path if path.is_file() else None


def _kept_path(key: str) -> Path:
    return cache_folder() / "paths" / key


def _project_file(file: str) -> Path | None:
    """None for what is installed or part of Python, and for a file that is gone."""
    if "site-packages" in file or "dist-packages" in file:
        return None
    # Links are not followed: latest.pt may later point elsewhere.
    path = Path(os.path.normpath(Path(file).absolute()))
    if not path.is_file() or any(path.is_relative_to(folder) for folder in _NOT_THE_PROJECTS):
        return None
    return path


def _installed_packages() -> list[str]:
    """A package's RECORD holds a hash of each of its files, so any reinstall that changes one shows."""
    records = {record for folder in sys.path for record in Path(folder).glob("*.dist-info/RECORD")}
    return sorted(map(content_digest, records))
