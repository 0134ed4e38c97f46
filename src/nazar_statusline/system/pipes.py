"""Input for a process that we start or become, on POSIX."""

from __future__ import annotations

import sys

from nazar_statusline.system import files
from nazar_statusline.system.calls import os

assert sys.platform != "win32"

_COERCED_LOCALES = (b"C.UTF-8", b"C.utf8", b"UTF-8")


def holding(payload: bytes) -> int:
    """Return a descriptor that gives these bytes and then ends, with no process to feed it."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    try:
        files.write_all(writer, payload)
        return reader
    except BlockingIOError:
        os.close(reader)
    finally:
        os.close(writer)
    spool = _nameless_file()
    files.write_all(spool, payload)
    os.lseek(spool, 0, 0)
    return spool


def _nameless_file() -> int:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):  # it works on a full disk
        return os.memfd_create("payload")
    import tempfile

    with tempfile.TemporaryFile() as spool:
        return os.dup(spool.fileno())


def environment_before_python() -> dict[bytes, bytes]:
    """Return the environment as we got it. Under the C locale Python has set LC_CTYPE for itself."""
    environment: dict[bytes, bytes] = dict(getattr(os, "environb", None) or os.environ)  # type: ignore[arg-type]
    if environment.get(b"LC_CTYPE") not in _COERCED_LOCALES:
        return environment
    try:
        with open("/proc/self/environ", "rb") as initial:
            _, was_set, rest = (b"\0" + initial.read()).partition(b"\0LC_CTYPE=")
    except OSError:  # not Linux: before 3.15 the C locale also turns on UTF-8 mode, which is the only trace left
        if sys.flags.utf8_mode and sys.version_info < (3, 15):
            del environment[b"LC_CTYPE"]
        return environment
    del environment[b"LC_CTYPE"]
    if was_set:
        return environment | {b"LC_CTYPE": rest.partition(b"\0")[0]}
    return environment
