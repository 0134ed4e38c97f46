"""Private files that a kill cannot tear, and reads that cannot hang."""

from __future__ import annotations

import sys
import time

from nazar_statusline.core.values import digest
from nazar_statusline.system import codec
from nazar_statusline.system.calls import WINDOWS, os
from nazar_statusline.system.paths import parent

SCHEMA_VERSION = 1
LARGEST_INPUT = 8 * 1024 * 1024
TEMPORARY_SUFFIX = ".tmp"

_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NONBLOCK", 0)  # opening a FIFO would wait for its writer
_WRITE = os.O_WRONLY | os.O_CREAT | _BINARY | getattr(os, "O_NONBLOCK", 0)
_FILE_TYPE = 0o170000
_REGULAR = 0o100000
_RETRIES = 40
_RETRY_SECONDS = 0.005
_APPEND_TRIES = 400
_LOCKED_BYTES = 2**30


class Version:
    """A regular file as it is now. `stamp` changes whenever the file does."""

    __slots__ = ("modified_at", "path", "size", "stamp")

    def __init__(self, path: str, status: os.stat_result) -> None:
        self.path = path
        self.size = status.st_size
        self.modified_at = status.st_mtime
        self.stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


def version(path: str) -> Version | None:
    """Return what tells a file's versions apart, or None if it is missing, a folder, a FIFO or a device."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if status.st_mode & _FILE_TYPE == _REGULAR:
        return Version(path, status)
    return None


def read_tail(path: str, most: int, start: int = 0) -> tuple[bytes, int] | None:
    """Return the last `most` bytes of a regular file, none of them before `start`, and their offset. Or None."""
    try:
        return _read_part(path, most, start, from_end=True)
    except (OSError, ValueError):
        return None


def read_at(path: str, start: int, most: int) -> bytes:
    """Read a part of a file.

    It raises OSError, so that a file that cannot be read is never taken for one that ends here.
    """
    return _read_part(path, most, start, from_end=False)[0]


def _read_part(path: str, most: int, start: int, from_end: bool) -> tuple[bytes, int]:
    descriptor = os.open(path, _READ)
    try:
        status = os.fstat(descriptor)
        if status.st_mode & _FILE_TYPE != _REGULAR:
            raise OSError(f"{path} is no regular file")
        offset = max(start, status.st_size - most) if from_end else start
        if offset:
            os.lseek(descriptor, offset, 0)
        return os.read(descriptor, max(0, min(most, status.st_size - offset))), offset
    finally:
        os.close(descriptor)


def read(path: str, most: int = LARGEST_INPUT) -> bytes | None:
    """Return a whole regular file, or None if it is missing, unreadable or larger than `most`."""
    found = read_tail(path, most)
    if found and found[1] == 0:
        return found[0]
    return None


def read_object(path: str, most: int = LARGEST_INPUT) -> dict[str, object] | None:
    data = read(path, most)
    if not data:
        return None
    return codec.parse_object(data)


def read_versioned(path: str, most: int = LARGEST_INPUT) -> dict[str, object] | None:
    document = read_object(path, most)
    if document and document.get("schemaVersion") == SCHEMA_VERSION:
        return document
    return None


def size(path: str) -> int | None:
    try:
        return os.stat(path).st_size
    except (OSError, ValueError):
        return None


def regular_size(path: str) -> int | None:
    found = version(path)
    return found.size if found else None


def modified_at(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None


def names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def make_folder(path: str) -> None:
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        pass
    except FileNotFoundError:
        if "/" not in parent(path):
            raise
        make_folder(parent(path))
        make_folder(path)


def _create(path: str, flags: int) -> int:
    try:
        return os.open(path, _WRITE | flags, 0o600)
    except FileNotFoundError:
        make_folder(parent(path))
        return os.open(path, _WRITE | flags, 0o600)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _put(path: str, flags: int, data: bytes) -> None:
    descriptor = _create(path, flags)
    try:
        write_all(descriptor, data)
    finally:
        os.close(descriptor)


def append(path: str, data: bytes) -> None:
    """Add to the end of a file. Windows seeks and then writes, so there two processes have to take turns."""
    if not WINDOWS:
        _put(path, os.O_APPEND, data)
        return
    with Lock(parent(path), name=".append-lock") as lock:
        lock.wait_for(path, tries=_APPEND_TRIES)
        _put(path, os.O_APPEND, data)


def write(path: str, data: bytes) -> None:
    """Write a file atomically.

    Readers see the old content or the new. The temporary's name tells a sweep whose it is.
    """
    temporary = f"{parent(path)}/.{os.getpid()}{TEMPORARY_SUFFIX}"
    try:
        _put(temporary, os.O_TRUNC, data)
        replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def write_versioned(path: str, document: dict[str, object]) -> None:
    write(path, codec.encode({"schemaVersion": SCHEMA_VERSION, **document}))


def replace(source: str, target: str) -> None:
    # Windows refuses the rename for as long as a reader has the target open.
    for _ in range(_RETRIES if WINDOWS else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    return os.replace(source, target)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


class Lock:
    """Keeps other writers out of a read-then-write. A kill releases it, and after 0.2 s we go on without it."""

    def __init__(self, folder: str, name: str = ".lock") -> None:
        self.path = f"{folder}/{name}"
        self.descriptor: int | None = None

    def __enter__(self) -> Lock:
        try:
            self.descriptor = _create(self.path, 0)
        except OSError:
            pass  # the write that follows will fail too, and name the cause
        return self

    def __exit__(self, *error: object) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)

    def wait_for(self, key: str, tries: int = _RETRIES) -> None:
        for _ in range(tries):
            if self.descriptor is None or self.take(key):
                return
            time.sleep(_RETRY_SECONDS)

    def take(self, key: str) -> bool:
        """Try to take the lock. Each key locks one byte of the file, so that one session never waits for another."""
        if self.descriptor is None:
            return False
        os.lseek(self.descriptor, int(digest(key), 16) % _LOCKED_BYTES, 0)
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self.descriptor, msvcrt.LK_NBLCK, 1)
            else:
                os.lockf(self.descriptor, os.F_TLOCK, 1)
        except (BlockingIOError, PermissionError):
            return False
        except OSError:
            pass  # a file system without locks
        return True
