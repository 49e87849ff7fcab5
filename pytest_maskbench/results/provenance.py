"""Where results came from, with nothing that names a person, a machine or a folder outside the repository."""

import getpass
import platform
import re
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path, PurePosixPath

from pytest_maskbench import __version__
from pytest_maskbench.results.model import Provenance
from pytest_maskbench.results.packages import package_in

_LIBRARIES = ("numpy", "scipy", "numba", "soundfile", "pystoi", "scikit-learn", "torch", "tensorflow", "jax")
# The folders of an absolute path, POSIX, Windows or UNC. A folder's name may hold single spaces.
_FOLDERS = re.compile(r"""(?<![\w.])(?:[A-Za-z]:|~)?[/\\]+(?:[^\s/\\'":,]+(?: [^\s/\\'":,]+){0,3}[/\\]+)+""")


def provenance_of(project: Path) -> Provenance:
    commit, _, committed = _git(project, "log", "-1", "--no-show-signature", "--format=%H %ct").partition(" ")
    folder = _git(project, "rev-parse", "--show-prefix").rstrip("/")
    within_repository = [project, *project.parents[: len(PurePosixPath(folder).parts)]]
    return Provenance(
        versions={"pytest-maskbench": __version__, "python": platform.python_version()}
        | {name: found.version for name in _LIBRARIES for found in distributions(name=name)},
        started=datetime.now(UTC).isoformat(timespec="milliseconds"),
        commit=commit or None,
        committed=datetime.fromtimestamp(int(committed), UTC).isoformat() if committed else None,
        dirty=bool(_git(project, "status", "--porcelain", "--untracked-files=no")),
        project=next(filter(None, map(package_in, within_repository)), None),
        folder=folder or None,
    )


def _git(folder: Path, *arguments: str) -> str:
    """Empty outside a repository, and where git is not installed."""
    try:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


def anonymous(text: str) -> str:
    """The text without folders, the user's name or the host's, for a file that may be published."""
    for folder in sorted(map(str, (Path.cwd(), Path.home(), tempfile.gettempdir())), key=len, reverse=True):
        if len(folder) > 3:
            text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?!\w)", "/folder/.", text)
    text = _FOLDERS.sub("", text)
    names = {"<host>": platform.node()}
    with suppress(KeyError, OSError):
        names["<user>"] = getpass.getuser()
    for placeholder, name in names.items():
        # "root" names nobody, and is a common word.
        if len(name) > 2 and name != "root":
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", placeholder, text)
    return text.encode(errors="replace").decode()
