"""One transcript, read into rows. This may run in a worker process, and knows no database."""

import time
from typing import NamedTuple

import msgspec
from msgspec import Struct

from nazar_statusline.ledger.rows import Rows
from nazar_statusline.system import files
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.reader import Reader, Source

_BYTES_WORTH_A_STATE = 512 * 1024  # a smaller file is read from its start again
_BYTES_BETWEEN_LOOKS_AT_THE_CLOCK = 512 * 1024


class Task(NamedTuple):
    """One transcript to read. `cursor` and `state` are where the index stopped, and `until` is by `time.monotonic`."""

    key: str
    source: Source
    file: files.Version
    cursor: Cursor
    state: bytes | None
    until: float


class Scan(Struct):
    rows: Rows
    cursor: tuple[int, int, str, str]
    state: bytes | None


def scan(task: Task) -> Scan | OSError:
    """Read a file until its end or the task's time."""
    file = task.file
    try:
        cursor, reader = _where_it_stopped(task)
        while not cursor.has_read(file):
            for lines in cursor.read_on(file, _BYTES_BETWEEN_LOOKS_AT_THE_CLOCK):
                reader.read(lines)
            if time.monotonic() > task.until:
                break
    except OSError as error:
        return OSError(error.errno, error.strerror or str(error), file.path)
    state = reader.saved() if file.size >= _BYTES_WORTH_A_STATE else None
    rows = reader.rows()
    for response in rows.responses:
        response.work_out_price()
    return Scan(rows, (cursor.offset, cursor.size, cursor.stamp, cursor.mark), state)


def _where_it_stopped(task: Task) -> tuple[Cursor, Reader]:
    if task.state and task.cursor.fits(task.file):
        try:
            return task.cursor, Reader(task.source, task.state)
        except msgspec.DecodeError:  # another release has saved it
            pass
    return Cursor(), Reader(task.source)
