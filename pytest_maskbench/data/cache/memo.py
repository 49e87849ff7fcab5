"""Facts about files, remembered between runs for as long as the files are unchanged."""

import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

MAX_ENTRIES = 500_000

# The memo only saves time, so one that is locked, damaged or read-only counts as empty.
_UNUSABLE = (sqlite3.Error, OSError)


def recall(memo: Path | None, keys: Iterable[str]) -> dict[str, str]:
    """What is remembered under any of these keys."""
    if memo is not None:
        with suppress(*_UNUSABLE), closing(_connect(memo)) as database:
            database.execute("BEGIN")  # one lock for all the reads
            query = "SELECT value, checksum FROM checked_facts WHERE key = ?"
            return {
                key: value
                for key in keys
                for value, checksum in database.execute(query, (key,))
                if checksum == _checksum(key, value)
            }
    return {}


def remember(memo: Path | None, entries: dict[str, str]) -> None:
    """Add entries, and drop the oldest beyond MAX_ENTRIES."""
    if memo is not None and entries:
        with suppress(*_UNUSABLE), closing(_connect(memo)) as database, database:
            rows = ((key, value, _checksum(key, value)) for key, value in entries.items())
            database.executemany("INSERT OR REPLACE INTO checked_facts VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM checked_facts WHERE rowid <= (SELECT max(rowid) FROM checked_facts) - ?",
                (MAX_ENTRIES,),
            )


def _checksum(key: str, value: str) -> int:
    """SQLite does not notice damage inside a value."""
    return zlib.crc32(ascii((key, value)).encode())


def _connect(memo: Path) -> sqlite3.Connection:
    memo.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(memo, timeout=30)
    try:
        database.execute(
            "CREATE TABLE IF NOT EXISTS checked_facts (key TEXT PRIMARY KEY, value TEXT, checksum INTEGER)"
        )
    except sqlite3.Error:
        database.close()
        raise
    return database
