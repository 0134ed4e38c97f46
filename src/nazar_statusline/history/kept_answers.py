"""Answers about a time that is over, which are kept until a row from before its end changes."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from nazar_statusline import __version__
from nazar_statusline.core.values import digest
from nazar_statusline.history.database import Database, Unusable, transaction

Answer = TypeVar("Answer")


def kept(
    database: Database, question: object, until: float, kind: type[Answer], work_out: Callable[[], Answer]
) -> Answer:
    """Return the answer that is kept, or else work it out. The `repr` of `question` has all else that it rests on."""
    key = digest(repr((__version__, kind.__name__, question, until)))
    query = "SELECT answer FROM kept_answers WHERE question = ? AND until = ?"
    for (packed,) in database.execute(query, [key, until]).fetchall():
        with suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(packed, type=kind)
    written_by_others = _writes_of_others(database)
    answer = work_out()
    if until < time.time():
        with suppress(sqlite3.OperationalError, Unusable), transaction(database):
            if _writes_of_others(database) == written_by_others:
                row = key, until, msgspec.msgpack.encode(answer)
                database.execute("INSERT OR REPLACE INTO kept_answers VALUES (?, ?, ?)", row)
    return answer


def forget(database: Database, since: float = 0) -> None:
    database.execute("DELETE FROM kept_answers WHERE until >= ?", [since])


def _writes_of_others(database: Database) -> int:
    return int(database.execute("PRAGMA data_version").fetchone()[0])
