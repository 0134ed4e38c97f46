"""How far the index has read each file."""

from collections.abc import Iterable

from nazar_statusline.history.database import Database
from nazar_statusline.transcript.cursor import Cursor


def load(database: Database, kind: str) -> dict[str, Cursor]:
    cursors = {}
    for key, *saved in database.execute("SELECT key, stamp, size, offset, mark FROM files WHERE kind = ?", [kind]):
        cursor = cursors[key] = Cursor()
        cursor.stamp, cursor.size, cursor.offset, cursor.mark = saved
    return cursors


def save(
    database: Database, kind: str, key: str, cursor: Cursor, account: str = "", sessions: Iterable[str] = ()
) -> None:
    """`sessions` join those that the file is known to hold."""
    known = database.execute("SELECT sessions FROM files WHERE kind = ? AND key = ?", [kind, key]).fetchone()
    held = "\n".join(sorted({*sessions, *((known and known[0]) or "").splitlines()}))
    row = kind, key, account, held, cursor.stamp, cursor.size, cursor.offset, cursor.mark
    database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
