"""An audit's finished lines on disk, from which a killed run goes on."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ratherthan.audit.row_results import RowResult
from ratherthan.errors import DataError
from ratherthan.exports import json_ready

VERSION = 2
# Older SQLite takes at most 999 values.
ROWS_A_STATEMENT = 333


class Journal:
    """Lines by their row's place, in an SQLite file that one run at a time may hold.

    A batch is stored whole or not at all. `identity` names everything that the lines depend on.

    Raises
    ------
    DataError
        If the file is in use, is something else, or was begun under another identity.
    """

    def __init__(self, path: Path, identity: Mapping[str, str]) -> None:
        self.path = path
        with self._refusing():
            self._base = sqlite3.connect(path, timeout=0)
        try:
            self._claim(identity)
        except DataError:
            self._base.close()
            raise

    def _claim(self, identity: Mapping[str, str]) -> None:
        with self._refusing(), self._base as base:
            base.execute("PRAGMA locking_mode = EXCLUSIVE")
            base.execute("BEGIN EXCLUSIVE")
            if not base.execute("SELECT 1 FROM sqlite_master").fetchone():
                base.execute(f"PRAGMA user_version = {VERSION}")
                base.execute("CREATE TABLE identity (part TEXT PRIMARY KEY, digest TEXT)")
                base.execute("CREATE TABLE lines (place INTEGER PRIMARY KEY, line TEXT, scores)")
                base.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())
            version = base.execute("PRAGMA user_version").fetchone()[0]
            begun = dict(base.execute("SELECT part, digest FROM identity"))
        other = [part for part, digest in identity.items() if begun.get(part) != digest]
        other = other if version == VERSION else ["another version of ratherthan"]
        if other:
            raise DataError(
                f"{str(self.path)!r} holds an unfinished audit with {other[0]}, so it cannot be "
                "resumed. Run it as it was begun, write to another file, or delete that one."
            )

    def __iter__(self) -> Iterator[int]:
        return (place for (place,) in self._base.execute("SELECT place FROM lines"))

    def __getitem__(self, place: int) -> RowResult:
        query = "SELECT line, scores FROM lines WHERE place = ?"
        line, scores = self._base.execute(query, (place,)).fetchone()
        return RowResult(*json.loads(line))._replace(scores=scores)

    def update(self, lines: Mapping[int, RowResult]) -> None:
        """Store a batch."""
        entries = [
            (place, json.dumps(json_ready(line._replace(scores=None))), line.scores)
            for place, line in lines.items()
        ]
        with self._refusing(), self._base as base:
            # After each statement this thread would wait for the one that solves rows.
            for start in range(0, len(entries), ROWS_A_STATEMENT):
                some = entries[start : start + ROWS_A_STATEMENT]
                marks = ", ".join(["(?, ?, ?)"] * len(some))
                base.execute(f"INSERT INTO lines VALUES {marks}", list(chain(*some)))

    def close(self) -> None:
        """Let another run have the file. One without lines would only be in its way."""
        is_empty = not self._base.execute("SELECT 1 FROM lines").fetchone()
        self._base.close()
        if is_empty:
            self.path.unlink()

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            cause = "another audit is using it" if "locked" in str(error) else error
            raise DataError(f"Cannot keep progress in {str(self.path)!r}: {cause}.") from None
