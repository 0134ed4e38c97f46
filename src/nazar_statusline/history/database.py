"""The index's file: private, versioned, shared by commands that run at once, and made again if it is damaged."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.system import files
from nazar_statusline.system.paths import parent

Database = sqlite3.Connection
Answer = TypeVar("Answer")

VERSION = 1
_WAIT_SECONDS = 600  # another command may be reading a year of transcripts
_SIDE_FILES = ("-wal", "-shm")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_NO_ROOM = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def in_memory() -> Database:
    database = sqlite3.connect(":memory:", isolation_level=None)
    _create_tables(database)
    return database


def using(path: str | None, work: Callable[[Database], Answer]) -> Answer:
    """With no path, or a file that cannot be used, the work is done in memory and nothing is kept."""
    for is_second_attempt in (False, True) if path else ():
        try:
            with closing(_open(path or "")) as database:
                return work(database)
        except OSError:
            break
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in _NO_ROOM:
                break
            if code not in _DAMAGE or is_second_attempt:
                raise Refusal(f"the index {path} cannot be used: {error}. Try again, or delete it.") from None
            _set_aside(path or "")
    with closing(in_memory()) as database:
        return work(database)


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """A kill undoes all of it, so a cursor never stands ahead of what was read."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def remove(path: str) -> None:
    for suffix in ("", ".damaged", *_SIDE_FILES):
        files.remove(path + suffix)


def _open(path: str) -> Database:
    files.make_folder(parent(path))
    if files.regular_size(path) is None:
        if os.path.lexists(path):
            _set_aside(path)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite gives its side files the same mode
    database = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        if _version(database) > VERSION:
            raise OSError("a later release wrote it, and may want it again")
        if _version(database) < VERSION:
            _switch_to_wal(database)
            _create_tables(database)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA cache_size = -32000")
        database.execute("PRAGMA secure_delete = FAST")
    except BaseException:
        database.close()
        raise
    return database


def _switch_to_wal(database: Database) -> None:
    """This is the one statement that fails at once, without waiting, when another command holds the file."""
    for _ in range(100):
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.05)


def _version(database: Database) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create_tables(database: Database) -> None:
    with transaction(database):
        if _version(database) < VERSION:
            for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {VERSION}")


def _set_aside(path: str) -> None:
    try:
        files.replace(path, f"{path}.damaged")
    except OSError:
        pass  # another command has just done so
    for suffix in _SIDE_FILES:
        files.remove(path + suffix)
