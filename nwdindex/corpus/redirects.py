"""Where the titles of a wiki lead. English Wikipedia has some 18 million, so they stay on disk."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import msgspec

from nwdindex.corpus.model import Naming
from nwdindex.errors import StorageError

MOST_HOPS = 8
"""A title that still redirects after so many is taken to have run into a loop."""

_AT_ONCE = 1 << 14
_NEWEST = """
    CREATE TABLE titles (title TEXT PRIMARY KEY, target TEXT, is_read INTEGER) WITHOUT ROWID;
    INSERT INTO titles SELECT title, target, is_read
    FROM (SELECT title, target, is_read, max(timestamp) FROM copies GROUP BY title);
"""
_TARGETS = """
    SELECT asked.key, titles.target FROM json_each(?) AS asked CROSS JOIN titles
    WHERE titles.title = asked.value AND titles.target != ''
"""


@dataclass(frozen=True)
class Redirects:
    """An SQLite file, which any thread or process may ask."""

    path: Path

    @classmethod
    def written(cls, path: Path, namings: Iterable[Naming]) -> "Redirects":
        """Of the pages that have had one title, the newest counts."""
        path.unlink(missing_ok=True)
        redirects = cls(path.resolve())
        with redirects._connected("nolock=1") as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "CREATE TABLE copies (title TEXT, target TEXT, timestamp, is_read, page)"
            )
            database.executemany("INSERT INTO copies VALUES (?, ?, ?, ?, ?)", namings)
            database.executescript(_NEWEST)
        return redirects

    @contextlib.contextmanager
    def _connected(self, mode: str = "immutable=1") -> Iterator[sqlite3.Connection]:
        # Neither mode takes a lock, which a cluster's file system may not have. The address has
        # no host, since SQLite would refuse that of a Windows share.
        path = self.path.as_posix()
        address = "file://" + quote(os.fsencode(path if path.startswith("/") else f"/{path}"))
        try:
            with contextlib.closing(sqlite3.connect(f"{address}?{mode}", uri=True)) as database:
                yield database
        except sqlite3.OperationalError as error:
            raise StorageError(f"{self.path}: cannot work with the redirects: {error}") from error

    def __call__(self, titles: list[bytes]) -> list[bytes]:
        """The title at the end of each one's redirects."""
        ends = list(titles)
        with self._connected() as database:
            for first in range(0, len(titles), _AT_ONCE):
                some = b"\n".join(titles[first : first + _AT_ONCE]).decode().split("\n")
                for place, end in _followed(database, some).items():
                    ends[first + place] = end.encode()
        return ends

    def namings(self) -> Iterator[Naming]:
        """All that it was written from, in the order of their titles."""
        with self._connected() as database:
            rows = database.execute("SELECT * FROM copies ORDER BY title, rowid")
            for title, target, timestamp, is_read, page in rows:
                yield Naming(title, target, timestamp, bool(is_read), page)

    def names(self) -> Iterator[tuple[str, list[str]]]:
        """Each article's title with itself as a name, and again with each redirect."""
        with self._connected() as database:
            articles = database.execute("SELECT title FROM titles WHERE is_read AND target = ''")
            yield from ((title, [title]) for (title,) in articles)
            others = database.execute("SELECT title FROM titles WHERE is_read AND target != ''")
            while titles := [title for (title,) in others.fetchmany(_AT_ONCE)]:
                ends = _followed(database, titles)
                yield from ((end, [end, titles[place]]) for place, end in ends.items())


def _followed(database: sqlite3.Connection, titles: list[str]) -> dict[int, str]:
    """For the places of the titles that redirect, where they end. One query takes each a step.

    A loop ends at its least title, wherever it was entered, so that `add` agrees with `build`.
    """
    ends: dict[int, str] = {}
    places = list(range(len(titles)))
    for hop in range(2 * MOST_HOPS):
        steps = database.execute(_TARGETS, [msgspec.json.encode(titles).decode()]).fetchall()
        if not steps:
            break
        places, titles = [places[key] for key, _ in steps], [target for _, target in steps]
        for place, title in zip(places, titles, strict=True):
            ends[place] = title if hop < MOST_HOPS else min(title, ends[place])
    return ends
