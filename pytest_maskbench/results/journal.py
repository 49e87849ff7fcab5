"""Each finished item, saved at once, so that an interrupted run can be resumed."""

from collections.abc import Collection
from pathlib import Path

from pydantic import ValidationError

from pytest_maskbench.data.files import digest_of, write_files
from pytest_maskbench.data.stored import Stored, StoredArray
from pytest_maskbench.results.part import Part

FOLDER = ".resume"


class Stamp(Stored):
    """What a saved item was made from."""

    context: str
    """A hash of the suite, the installed packages and the system's `depends=` files."""
    modules: dict[str, str]
    """A hash of each of the project's modules that had been loaded when it finished."""
    probes: StoredArray
    """The system's outputs on the probe utterances, sketched. Weights can come from anywhere."""


class SavedItem(Stored):
    stamp: Stamp
    part: Part


def entry_name(system: str, condition: str) -> str:
    return digest_of(system, condition)[:24]


class Journal:
    def __init__(self, output: Path) -> None:
        self._folder = output / FOLDER

    def _path(self, system: str, condition: str) -> Path:
        return self._folder / f"{entry_name(system, condition)}.json"

    def save(self, entry: SavedItem) -> None:
        record = entry.part.record
        write_files({self._path(record.system, record.condition): entry.model_dump_json()})

    def forget(self, system: str, condition: str) -> None:
        self._path(system, condition).unlink(missing_ok=True)

    def drop_audio(self, but: Collection[str] = ()) -> None:
        """Forget the items that hold audio, or cannot be read to tell, but for those of these systems."""
        entries = self.entries()
        for path in self._folder.glob("*.json"):
            entry = entries.get(path.stem)
            if entry is None or (entry.part.examples and entry.part.record.system not in but):
                path.unlink(missing_ok=True)

    def entries(self) -> dict[str, SavedItem]:
        """By `entry_name`. One that cannot be read is left out, and so is done again."""
        entries = {}
        for path in self._folder.glob("*.json"):
            try:
                entries[path.stem] = SavedItem.model_validate_json(path.read_bytes())
            except (OSError, ValidationError):
                continue
        return entries
