"""Writes that are whole and on the disk before the next one starts."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nazar_statusline.system import files
from nazar_statusline.system.processes import is_running


def write(path: Path, data: bytes, mode: int | None = None, last_check: Callable[[], None] = lambda: None) -> None:
    """Write through a symbolic link. Without `mode`, an existing file keeps its mode and owner."""
    target = path.resolve()
    with _staged(target.parent, data, mode, like=target) as temporary:
        last_check()
        files.replace(str(temporary), str(target))


def write_in_place_of(path: Path, data: bytes) -> None:
    """Write a file atomically. A link of either kind is replaced, and what it led to is not touched."""
    with _staged(path.absolute().parent, data, 0o600, like=path) as temporary:
        files.replace(str(temporary), str(path))


def create(path: Path, data: bytes, like: Path) -> None:
    """Write a private copy with the owner of `like`. Raises FileExistsError rather than overwrite."""
    with _staged(path.parent, data, None, like) as temporary:
        temporary.chmod(0o600)
        try:
            os.link(temporary, path)
        except OSError:  # the name is taken, or the file system has no hard links
            path.touch(0o600, exist_ok=False)
            files.replace(str(temporary), str(path))


@contextmanager
def _staged(folder: Path, data: bytes, mode: int | None, like: Path) -> Iterator[Path]:
    files.make_folder(folder.as_posix())
    _remove_strays(folder)
    temporary = folder / f".nazar-{os.getpid()}{files.TEMPORARY_SUFFIX}"
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            _set_access(temporary, mode, like)
            os.fsync(file.fileno())
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)
    _sync(folder)


def _set_access(path: Path, mode: int | None, like: Path) -> None:
    if mode is None and like.exists():
        status = like.stat()
        mode = stat.S_IMODE(status.st_mode)
        if sys.platform != "win32":
            with suppress(PermissionError):  # only root may give a file away
                os.chown(path, status.st_uid, status.st_gid)
    path.chmod(mode or 0o600)


def _remove_strays(folder: Path) -> None:
    for stray in folder.glob(f".nazar-*{files.TEMPORARY_SUFFIX}"):
        writer = stray.stem.removeprefix(".nazar-")
        if writer.isdecimal() and not is_running(int(writer)):
            stray.unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
