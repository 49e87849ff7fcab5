"""Downloading an archive with a known checksum, and unpacking it."""

import shutil
import tarfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from pytest_maskbench.data.files import content_digest
from pytest_maskbench.errors import DataError


class Archive(NamedTuple):
    url: str
    sha256: str


def download(archive: Archive, folder: Path) -> Path:
    """The archive's file in `folder`, where it appears only if its checksum is right.

    A transfer that fails leaves its part there, and the next one goes on from it. Callers hold a lock.
    """
    path = folder / archive.url.rpartition("/")[2]
    if path.is_file() and content_digest(path) == archive.sha256:
        return path
    from pytest_maskbench.data.corpora.transfer import transfer  # slow to import

    part = path.with_name(f"{path.name}.part")
    transfer(archive.url, part)
    if content_digest(part) != archive.sha256:
        part.unlink()
        raise DataError(f"the download of {archive.url} has the wrong checksum, and was deleted.")
    return part.replace(path)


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
