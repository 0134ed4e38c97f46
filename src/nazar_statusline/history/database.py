"""The index's file: private, versioned, and shared by commands that run at once. The archive can make it again."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path, PurePath

from nazar_statusline.history import tables
from nazar_statusline.ledger.rows import VERSION
from nazar_statusline.system import files
from nazar_statusline.system.paths import parent
from nazar_statusline.transcript.cursor import Cursor

FIRST_ARCHIVED_VERSION = 4  # an earlier one is the only copy of its figures, and `earlier_index` converts it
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
    """Open the index to write to it. It is made if there is none, and one of an earlier release is moved aside."""
    database = _connect(path, lock_folder, patience)
    try:
        if 0 < version_of(database) < FIRST_ARCHIVED_VERSION:
            _move_aside(database, path)
            database = _connect(path, lock_folder, patience)
        if version_of(database) < VERSION:
            _patiently(database, "PRAGMA journal_mode = WAL")
        for setting in ("synchronous = NORMAL", "cache_size = -32000", "secure_delete = FAST"):
            _patiently(database, f"PRAGMA {setting}")
        _bring_up_to_date(database)
        if files.size(_sign_of_a_copy(path)) is None:
            files.write(_sign_of_a_copy(path), b"")
    except BaseException:
        database.close()
        raise
    return database


def _connect(path: str, lock_folder: str | None, patience: float) -> Database:
    files.make_folder(parent(path))
    if not os.path.lexists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite gives its side files the same mode
    if files.regular_size(path) is None:
        raise Unusable("it is no regular file")
    database = sqlite3.connect(path, timeout=min(_MOMENT_SECONDS, patience), isolation_level=None, factory=Database)
    database.lock_folder = lock_folder
    database.patience = patience
    return database


def _move_aside(database: Database, path: str) -> None:
    with _only_writer(database), closing(database):
        is_in_use, _, _ = _patiently(database, "PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        database.close()
        if is_in_use or files.size(f"{path}-wal") is not None:
            raise Busy
        with closing(sqlite3.connect(path)) as again:  # another command may have got there first
            is_earlier = 0 < again.execute("PRAGMA user_version").fetchone()[0] < FIRST_ARCHIVED_VERSION
        if is_earlier:
            files.replace(path, unused_name(f"{path}.earlier"))


def unused_name(name: str) -> str:
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _sign_of_a_copy(path: str) -> str:
    """Return the name of an empty file, which says that the index beside it holds nothing that the archive lacks."""
    return f"{path}.archived"


def discard(path: str, lock_folder: str, stamp: str | None) -> None:
    """Get a damaged index out of the way, unless another command has. One of an earlier release is kept beside it."""
    with files.Lock(lock_folder) as lock:
        lock.wait_for("index")
        if identity_of(path) != stamp:
            return
        kept = None if os.path.exists(_sign_of_a_copy(path)) else unused_name(f"{path}.damaged")
        for suffix in ("-shm", "-wal", ""):
            if kept and suffix != "-shm" and os.path.exists(path + suffix):
                files.replace(path + suffix, kept + suffix)
            else:
                files.remove(path + suffix)


def identity_of(path: str) -> str | None:
    return str(os.stat(path).st_ino) if os.path.exists(path) else None


def open_to_read(path: str) -> Database:
    """Open the index as it stands. It is not brought up to date, so a question fails if it is of another version."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    return sqlite3.connect(f"{address_of(Path(path))}?mode=rw", uri=True, timeout=_MOMENT_SECONDS, factory=Database)


def open_untouched(path: str) -> sqlite3.Connection:
    """Open a file that may be read, but not written to."""
    if files.regular_size(path) is None:
        raise Unusable("there is none")
    address = address_of(Path(path))
    try:
        return _opened(f"{address}?mode=ro")
    except sqlite3.OperationalError:  # even a reader makes side files, unless it is told that nobody writes
        return _opened(f"{address}?immutable=1")


def _opened(address: str) -> sqlite3.Connection:
    source = sqlite3.connect(address, uri=True, timeout=_MOMENT_SECONDS)
    try:
        source.execute("SELECT count(*) FROM sqlite_master")  # this fails on a lock, where a backup would wait for good
    except sqlite3.Error:
        source.close()
        raise
    return source


def copy_in_memory(path: str) -> Database:
    """Return a copy of the index. For one of an earlier release that is an empty one, into which it is converted."""
    copy = sqlite3.connect(":memory:", isolation_level=None, factory=Database)
    with closing(open_untouched(path)) as source:
        if source.execute("PRAGMA user_version").fetchone()[0] >= FIRST_ARCHIVED_VERSION:
            source.backup(copy)
    _bring_up_to_date(copy)
    return copy


def address_of(path: PurePath) -> str:
    """Return the URI of a file for SQLite, which takes the server of a UNC path only as a part of the path."""
    address = path.as_uri()
    if address.startswith("file:///"):
        return address
    return "file://" + address.removeprefix("file:")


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


def version_of(database: Database) -> int:
    return int(_patiently(database, "PRAGMA user_version").fetchone()[0])


def _bring_up_to_date(database: Database) -> None:
    if version_of(database) > VERSION:
        raise Unusable("a later release wrote it")
    if version_of(database) == VERSION:
        return
    with transaction(database):
        if version_of(database) == 0:  # another command may have got there first
            for definition in tables.definitions():
                database.execute(definition)
            run_script(database, "schema.sql")
        elif version_of(database) < VERSION:
            _add_new_facts(database)
        database.execute(f"PRAGMA user_version = {VERSION}")


def _add_new_facts(database: Database) -> None:
    """Add the columns that the rows' types have gained, and have the transcripts read again to fill them."""
    for table in tables.ALL:
        present = {name for _, name, *_ in database.execute(f"PRAGMA table_info({table.name})")}
        for name in table.kind.__struct_fields__:
            if name not in present:
                database.execute(f"ALTER TABLE {table.name} ADD COLUMN {name}")
    database.execute("DELETE FROM files WHERE kind = 'transcript'")


def run_script(database: sqlite3.Connection, name: str) -> None:
    """Run a file of SQL, statement by statement. `executescript` would end the transaction."""
    for statement in Path(__file__).parent.joinpath(name).read_text("utf-8").split(";\n"):
        database.execute(statement)


def basis(database: Database, name: str) -> str | None:
    (value,) = database.execute("SELECT max(value) FROM basis WHERE name = ?", [name]).fetchone()
    return None if value is None else str(value)


def set_basis(database: Database, name: str, value: str) -> None:
    database.execute("INSERT OR REPLACE INTO basis VALUES (?, ?)", [name, value])


def cursors(database: Database, kind: str) -> dict[str, Cursor]:
    """Return how far each file of a kind was read."""
    found = database.execute("SELECT key, offset, size, stamp, mark FROM files WHERE kind = ?", [kind])
    return {key: Cursor(*place) for key, *place in found}


def save_cursor(
    database: Database, kind: str, key: str, cursor: Cursor, sessions: str | None = None, state: bytes | None = None
) -> None:
    database.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [kind, key, *cursor.dump(), sessions, state]
    )


def forget_cursors(database: Database, kind: str, keys: set[str]) -> None:
    """Forget files that are gone, or each command would load a cursor for every file ever. Their rows stay."""
    database.executemany("DELETE FROM files WHERE kind = ? AND key = ?", [(kind, key) for key in keys])
