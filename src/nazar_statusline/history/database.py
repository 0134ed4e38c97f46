"""The index's file: private, versioned, and shared by commands that run at once."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from nazar_statusline.system import files
from nazar_statusline.system.paths import parent

# The steps from version 1 on, in order. A released step never changes.
MIGRATIONS = (
    "2-one-table-of-turns.sql",
    "3-one-ledger.sql",
)
VERSION = 1 + len(MIGRATIONS)
OLDEST_SQLITE = (3, 27)
# SQLite cannot be interrupted while it waits, so it waits a moment at a time.
_MOMENT_SECONDS = 0.1
_PATIENCE_SECONDS = 10
_SIGNS_OF_DAMAGE = ("no such table", "no such column", "unsupported file format", "Could not decode")


class Database(sqlite3.Connection):
    """A connection that knows where writers take turns, and for how many seconds it waits for another."""

    lock_folder: str | None = None
    patience: float = _PATIENCE_SECONDS


class Unusable(Exception):
    """The index is sound, but not for us."""


class Busy(Unusable):
    """An error that says that another writer has not finished in time."""


def in_memory() -> Database:
    database = sqlite3.connect(":memory:", isolation_level=None, factory=Database)
    _bring_up_to_date(database)
    return database


def open_file(path: str, lock_folder: str | None = None, patience: float = _PATIENCE_SECONDS) -> Database:
    """Open the index to write to it, in today's version. It is made if there is none."""
    files.make_folder(parent(path))
    if not os.path.lexists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite gives its side files the same mode
    if files.regular_size(path) is None:
        raise Unusable("it is no regular file")
    database = sqlite3.connect(path, timeout=min(_MOMENT_SECONDS, patience), isolation_level=None, factory=Database)
    database.lock_folder = lock_folder
    database.patience = patience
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
    """Open the index as it stands. It is not brought up to date, so a question fails if it is of another version."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    return sqlite3.connect(f"{address_of(Path(path))}?mode=rw", uri=True, timeout=_MOMENT_SECONDS, factory=Database)


def copy_in_memory(path: str) -> Database:
    """Copy an index that may be read, but not written to."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    address = address_of(Path(path))
    try:
        return _copy(f"{address}?mode=ro")
    except sqlite3.OperationalError:  # even a reader makes side files, unless it is told that nobody writes
        return _copy(f"{address}?immutable=1")


def address_of(path: PurePath) -> str:
    """Return the URI of a file for SQLite, which takes the server of a UNC path only as a part of the path."""
    address = path.as_uri()
    if address.startswith("file:///"):
        return address
    return "file://" + address.removeprefix("file:")


def _copy(address: str) -> Database:
    copy = sqlite3.connect(":memory:", isolation_level=None, factory=Database)
    with closing(sqlite3.connect(address, uri=True, timeout=_MOMENT_SECONDS)) as source:
        source.execute("SELECT count(*) FROM sqlite_master")  # this fails on a lock, where a backup would wait for good
        source.backup(copy)
    _bring_up_to_date(copy)
    return copy


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """Write all of it or none. A kill undoes it too, so a cursor never stands ahead of what was read."""
    with _only_writer(database):
        _patiently(database, "BEGIN IMMEDIATE")
        with database:
            yield


@contextmanager
def _only_writer(database: Database) -> Iterator[None]:
    """Keep our other writers out until the commit's checkpoint is over, which SQLite's own lock does not.

    Up to 3.51.2, a write during another connection's checkpoint can damage the file (sqlite.org/wal.html).
    """
    if database.lock_folder is None:
        yield
        return
    deadline = time.monotonic() + database.patience
    with files.Lock(database.lock_folder) as lock:
        while lock.descriptor is not None and not lock.take("index"):
            if time.monotonic() > deadline:
                raise Busy
            time.sleep(0.01)
        yield


def check(database: Database) -> None:
    """Raise what a command would meet sooner or later: damage on any page, or no way to write."""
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
    return isinstance(error, Busy) or getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _patiently(database: Database, statement: str) -> sqlite3.Cursor:
    deadline = time.monotonic() + database.patience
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
        else:
            for step in MIGRATIONS[version - 1 :]:
                _run_script(database, f"migrations/{step}")
        database.execute(f"PRAGMA user_version = {VERSION}")


def _run_script(database: Database, name: str) -> None:
    """Run a file of SQL, statement by statement. `executescript` would end the transaction."""
    for statement in Path(__file__).parent.joinpath(name).read_text("utf-8").split(";\n"):
        database.execute(statement)
