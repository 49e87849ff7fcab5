"""Downloading an archive with a known checksum, and unpacking it."""

import shutil
import tarfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from pytest_maskbench.errors import DataError

if TYPE_CHECKING:
    from rich.progress import Progress

_TIMEOUT_SECONDS = 30


class Archive(NamedTuple):
    url: str
    sha256: str


class _Bar:
    """A rich progress bar with the methods that pooch calls on tqdm's."""

    def __init__(self, progress: "Progress", name: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(name, total=None)

    def update(self, count: int) -> None:
        self._progress.update(self._task, advance=count, total=self.total or None)

    def reset(self) -> None:
        self._progress.update(self._task, completed=0)

    def close(self) -> None:
        self._progress.refresh()


def download(archive: Archive, folder: Path) -> Path:
    """The archive's file in `folder`, where it appears only if its checksum is right."""
    import pooch
    import requests
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    name = archive.url.rpartition("/")[2]
    progress = Progress(*Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True))
    downloader = pooch.HTTPDownloader(_Bar(progress, name), chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
    try:
        with progress:
            return Path(
                pooch.retrieve(archive.url, f"sha256:{archive.sha256}", name, folder, None, downloader)
            )
    except requests.ConnectionError:
        raise DataError(f"there is no connection to {archive.url}.") from None
    except OSError as error:  # which includes the other errors of requests
        raise DataError(f"the download of {archive.url} failed ({error}).") from None
    except ValueError:
        raise DataError(f"the download of {archive.url} has the wrong checksum, and was deleted.") from None


def unpack(archive: Path, folder: Path) -> None:
    """Write a tar archive's plain files into `folder`. Links, devices and paths that leave it are refused."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                name = PureWindowsPath(member.name)  # knows both separators, and drives
                if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                    raise DataError(f"{archive.name} holds {member.name!r}, which is not a file inside it.")
                if content := tar.extractfile(member):
                    target = folder.joinpath(*name.parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise DataError(f"{archive.name} is damaged ({error}).") from None
