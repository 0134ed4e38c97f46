"""How far the index has read each file."""

from collections.abc import Iterable

from nazar_statusline.history.database import Database
from nazar_statusline.transcript.cursor import Cursor

_QUERY = "SELECT key, offset, size, stamp, mark FROM files WHERE kind = ?"


def load_all(database: Database, kind: str) -> dict[str, Cursor]:
    return {key: Cursor(*place) for key, *place in database.execute(_QUERY, [kind])}


def load(database: Database, kind: str, key: str) -> Cursor:
    found = database.execute(f"{_QUERY} AND key = ?", [kind, key]).fetchone()
    if found:
        return Cursor(*found[1:])
    return Cursor()


def save(
    database: Database, kind: str, key: str, cursor: Cursor, account: str = "", sessions: Iterable[str] = ()
) -> None:
    """Store a cursor. `sessions` join those that the file is known to hold."""
    held = set(sessions)
    for (known,) in database.execute("SELECT sessions FROM files WHERE kind = ? AND key = ?", [kind, key]):
        held.update((known or "").splitlines())
    row = kind, key, account, "\n".join(sorted(held)), cursor.stamp, cursor.size, cursor.offset, cursor.mark
    database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def remove(database: Database, kind: str, keys: Iterable[str]) -> None:
    database.executemany("DELETE FROM files WHERE kind = ? AND key = ?", [(kind, key) for key in keys])
