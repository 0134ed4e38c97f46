"""How far the index has read each file."""

import hashlib
import os
import stat
from typing import NamedTuple

from nazar_statusline.history.database import Database
from nazar_statusline.system import files

_MARK_BYTES = 256


class Cursor(NamedTuple):
    """`stamp` is the file's size, time and inode when it was last read."""

    stamp: str = ""
    offset: int = 0
    mark: str = ""

    def still_fits(self, path: str) -> bool:
        return not self.offset or self.mark == mark_of(path, self.offset)


class File(NamedTuple):
    path: str
    size: int
    modified_at: float
    stamp: str


def look_at(path: str) -> File | None:
    """None unless it is a regular file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
    return File(path, status.st_size, status.st_mtime, stamp) if stat.S_ISREG(status.st_mode) else None


def mark_of(path: str, offset: int) -> str:
    length = min(offset, _MARK_BYTES)
    ends = files.read_at(path, 0, length) + files.read_at(path, offset - length, length)
    return hashlib.blake2b(ends, digest_size=8).hexdigest()


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


def load(database: Database, kind: str) -> dict[str, Cursor]:
    rows = database.execute("SELECT key, stamp, offset, mark FROM files WHERE kind = ?", [kind])
    return {key: Cursor(*cursor) for key, *cursor in rows}


def save(
    database: Database, kind: str, key: str, cursor: Cursor, account: str = "", session: str | None = None
) -> None:
    database.execute(
        """INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        session = coalesce(excluded.session, session),
        (stamp, offset, mark) = (excluded.stamp, excluded.offset, excluded.mark)""",
        [kind, key, account, session, *cursor],
    )
