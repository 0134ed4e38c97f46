"""The index's file: private, versioned, and shared by commands that run at once."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nazar_statusline.system import files
from nazar_statusline.system.paths import parent

VERSION = 2
OLDEST_SQLITE = (3, 27)
# SQLite cannot be interrupted while it waits, so it waits a moment at a time.
_MOMENT_SECONDS, _PATIENCE_SECONDS = 0.1, 10
_SIGNS_OF_DAMAGE = ("no such table", "no such column", "unsupported file format", "Could not decode")

Database = sqlite3.Connection


class Unusable(Exception):
    """The index is sound, but not for us."""


def in_memory() -> Database:
    database = sqlite3.connect(":memory:", isolation_level=None)
    _bring_up_to_date(database)
    return database


def open_file(path: str) -> Database:
    files.make_folder(parent(path))
    if not os.path.lexists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite gives its side files the same mode
    if files.regular_size(path) is None:
        raise Unusable("it is no regular file")
    database = sqlite3.connect(path, timeout=_MOMENT_SECONDS, isolation_level=None)
    try:
        if _version(database) < VERSION:
            _patiently(database, "PRAGMA journal_mode = WAL")
        for setting in ("synchronous = NORMAL", "cache_size = -32000", "secure_delete = FAST"):
            _patiently(database, f"PRAGMA {setting}")
        _bring_up_to_date(database)
    except BaseException:
        database.close()
        raise
    return database


def open_to_read(path: str) -> Database:
    """It is not brought up to date, so a question fails if it is of another version."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    return sqlite3.connect(f"{Path(path).as_uri()}?mode=rw", uri=True, timeout=_MOMENT_SECONDS)


def copy_in_memory(path: str) -> Database:
    """For an index that may be read, but not written to."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    address = Path(path).as_uri()
    try:
        return _copy(f"{address}?mode=ro")
    except sqlite3.OperationalError:  # even a reader makes side files, unless it is told that nobody writes
        return _copy(f"{address}?immutable=1")


def _copy(address: str) -> Database:
    copy = sqlite3.connect(":memory:", isolation_level=None)
    with closing(sqlite3.connect(address, uri=True, timeout=_MOMENT_SECONDS)) as source:
        source.execute("SELECT count(*) FROM sqlite_master")  # this fails on a lock, where a backup would wait for good
        source.backup(copy)
    _bring_up_to_date(copy)
    return copy


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """A kill undoes all of it, so a cursor never stands ahead of what was read."""
    _patiently(database, "BEGIN IMMEDIATE")
    with database:
        yield


def check(database: Database) -> None:
    """Raises what a command would meet sooner or later: damage on any page, or no way to write."""
    (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError("database disk image is malformed")
    _patiently(database, "BEGIN IMMEDIATE")
    database.execute(f"PRAGMA user_version = {VERSION}")
    database.rollback()


def is_damage(error: Exception) -> bool:
    is_corrupt = type(error) is sqlite3.DatabaseError  # its subclasses stand for all the other causes
    return is_corrupt or (isinstance(error, sqlite3.Error) and str(error).startswith(_SIGNS_OF_DAMAGE))


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _patiently(database: Database, statement: str) -> sqlite3.Cursor:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return database.execute(statement)
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.01)  # a change of the journal's mode fails without waiting


def _version(database: Database) -> int:
    return int(_patiently(database, "PRAGMA user_version").fetchone()[0])


def _bring_up_to_date(database: Database) -> None:
    if _version(database) > VERSION:
        raise Unusable("a later release wrote it")
    if _version(database) == VERSION:
        return
    with transaction(database):
        version = _version(database)  # another command may have got there first
        if version == 0:
            _run_script(database, "schema.sql")
        elif version == 1:
            _migrate_from_version_1(database)
        database.execute(f"PRAGMA user_version = {VERSION}")


def _migrate_from_version_1(database: Database) -> None:
    listed = database.execute("SELECT type, name FROM sqlite_master WHERE sql IS NOT NULL ORDER BY type").fetchall()
    for kind, name in listed:
        database.execute(f'DROP INDEX "{name}"' if kind == "index" else f'ALTER TABLE "{name}" RENAME TO "old_{name}"')
    _run_script(database, "schema.sql")
    _run_script(database, "from_version_1.sql")
    for table in (name for kind, name in listed if kind == "table"):
        database.execute(f'DROP TABLE "old_{table}"')


def _run_script(database: Database, name: str) -> None:
    """`executescript` would end the transaction."""
    for statement in Path(__file__).with_name(name).read_text("utf-8").split(";\n"):
        database.execute(statement)
