"""Saving what can be read of a damaged index, which is the only copy of what the client has deleted."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from nazar_statusline.core.formats import QUARTER_HOUR
from nazar_statusline.history import database as storage
from nazar_statusline.history.database import Database
from nazar_statusline.history.ingest import logs
from nazar_statusline.history.ledger import rows
from nazar_statusline.system import files

_HEADER_BYTES = 100
_PAGE_COUNT = slice(28, 32)  # when it is 0, SQLite goes by the file's size
_ROWS_A_LEAP = 20
_KINDS = ("input", "output", "written", "read")


def rescue(path: str) -> None:
    """Copy what can be read of a damaged index into a new one.

    The damaged file is kept beside the new one. A kill at any point leaves one or the other in place.
    """
    with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(prefix="rescue-", dir=Path(path).parent) as folder:
        if _is_sound(path):  # another command has just done this
            return
        source = f"{folder}/source"
        target = f"{folder}/target"
        shutil.copy(path, source)
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}-wal", f"{source}-wal")
        _mend_header(source, f"{folder}/sample")
        try:
            _salvage(source, target)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if isinstance(error, sqlite3.OperationalError) and not storage.is_damage(error):
                raise  # such as a full disk, after which another attempt may save more
            storage.open_file(target := f"{folder}/empty").close()
        earlier = len(list(Path(path).parent.glob("*.damaged*")))
        shutil.copy(path, f"{path}.damaged{f'-{earlier + 1}' if earlier else ''}")
        for side_file in ("-wal", "-shm"):
            files.remove(path + side_file)
        os.chmod(target, 0o600)
        files.replace(target, path)


def _is_sound(path: str) -> bool:
    try:
        with closing(storage.open_file(path)) as database:
            storage.check(database)
            database.execute("SELECT * FROM files, sessions, responses, quarters, turns LIMIT 1").fetchall()
    except sqlite3.DatabaseError as error:
        if not storage.is_damage(error):
            raise
        return False
    return True


def _mend_header(path: str, sample: str) -> None:
    """Give a file a sound header. Every index has the same header, but for counts that a reader can do without."""
    storage.open_file(sample).close()
    header = bytearray(files.read_at(sample, 0, _HEADER_BYTES))
    header[_PAGE_COUNT] = bytes(4)
    files.write_at(path, 0, bytes(header))


def _salvage(source: str, target: str) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.text_factory = lambda data: data.decode(errors="replace")
        old.execute("PRAGMA writable_schema = ON")  # this makes SQLite read on where it would give up
        listed = old.execute("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        new.execute("PRAGMA journal_mode = WAL")
        with new:
            for kind, name, definition in listed:
                new.execute(definition)
                rows = _readable_rows(old, name, "WITHOUT ROWID" not in definition) if kind == "table" else ()
                for row in rows:
                    new.execute(f'INSERT OR IGNORE INTO "{name}" VALUES ({", ".join("?" * len(row))})', row)
        new.execute(f"PRAGMA user_version = {_version_of({name for _, name, _ in listed})}")
    with closing(storage.open_file(target)) as database, storage.transaction(database):
        _stand_in_for_lost_responses(database)
        # Whatever is still on disk is read again, which fills the holes that it can.
        logs.forget_all(database)
        database.execute("UPDATE files SET stamp = '', size = 0, offset = 0")
        database.execute(
            "INSERT OR IGNORE INTO sessions (id, last) SELECT session, max(time) FROM responses GROUP BY 1"
        )
        database.execute("INSERT OR IGNORE INTO unsettled SELECT id FROM sessions")


def _version_of(tables: set[str]) -> int:
    """Tell an index's version by its tables, since the header that held it may have been lost."""
    if "logged_turns" in tables:
        return 1
    if "unsettled" in tables:
        return storage.VERSION
    return 2


def _stand_in_for_lost_responses(database: Database) -> None:
    """Add a row for the tokens that a quarter of an hour still has, and its responses no longer do."""
    lacking = ", ".join(f"max(0, quarter.{kind} - total(response.{kind})) AS lost_{kind}" for kind in _KINDS)
    database.execute(
        f"""INSERT INTO responses (key, session, is_copy, time, model, file, input, output, written, read,
            written_for_an_hour, web_searches, is_fast, is_us_only)
        SELECT random(), session, 0, time, model, {rows.RESCUED}, lost_input, lost_output, lost_written, lost_read,
            0, 0, 0, 0
        FROM (
            SELECT quarter.session, quarter.time, nullif(quarter.model, '') AS model, {lacking}
            FROM quarters AS quarter LEFT JOIN responses AS response ON response.session = quarter.session
                AND response.time >= quarter.time AND response.time < quarter.time + {QUARTER_HOUR}
                AND coalesce(response.model, '') = quarter.model
            GROUP BY 1, 2, 3
        ) WHERE lost_input + lost_output + lost_written + lost_read > 0"""
    )


def _readable_rows(database: sqlite3.Connection, table: str, has_row_ids: bool) -> Iterator[tuple[Any, ...]]:
    """Yield rows from the front up to the first bad page, and then from the back, or by leaping over each bad page."""
    if not has_row_ids:
        for order in ("", "ORDER BY 1 DESC"):
            yield from _until_damage(database, f'SELECT * FROM "{table}" {order}')
        return
    highest = next(_until_damage(database, f'SELECT max(rowid) FROM "{table}"'), (None,))[0]
    last = -(2**63)
    leaps = 0
    while last < (highest or 0) and leaps < 100_000:
        for row in _until_damage(database, f'SELECT rowid, * FROM "{table}" WHERE rowid > {last}'):
            last = row[0]
            yield row[1:]
        last = max(last, 0) + _ROWS_A_LEAP
        leaps = leaps + 1


def _until_damage(database: sqlite3.Connection, query: str) -> Iterator[tuple[Any, ...]]:
    with suppress(sqlite3.DatabaseError):
        yield from database.execute(query)
