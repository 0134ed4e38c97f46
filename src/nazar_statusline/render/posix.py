"""Waiting for stdin, and becoming the previous command, on POSIX."""

from __future__ import annotations

import sys

from nazar_statusline.system import files
from nazar_statusline.system.calls import os

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` would import `enum`

_CHUNK = 64 * 1024
_COERCED_LOCALES = (b"C.UTF-8", b"C.utf8", b"UTF-8")


def read_within(seconds: float) -> bytes:
    """The next bytes on stdin. Empty at its end, and when none come in time."""
    try:
        chunk = _read_now()
        if chunk is None and seconds:
            import select  # a shared library, and the payload is nearly always there before we are

            select.select([0], [], [], seconds)
            chunk = _read_now()
    except OSError:
        return b""
    return chunk or b""


def _read_now() -> bytes | None:
    blocking = os.get_blocking(0)
    os.set_blocking(0, False)
    try:
        return os.read(0, _CHUNK)
    except BlockingIOError:
        return None
    finally:
        os.set_blocking(0, blocking)


def hand_over(command: str, payload: bytes, marker: str) -> None:
    """Replace this process with the command, as the client would have started it. Returns only by raising."""
    descriptor = _holding(payload)
    if descriptor != 0:
        os.dup2(descriptor, 0)
        os.close(descriptor)
    os.set_inheritable(0, True)
    environment = _environment_before_python() | {marker.encode(): b"1"}
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve("/bin/sh", ["/bin/sh", "-c", command], environment)


def _holding(payload: bytes) -> int:
    """A descriptor that gives these bytes and then ends, with no process to feed it."""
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


def _environment_before_python() -> dict[bytes, bytes]:
    """Under the C locale Python sets LC_CTYPE for itself. Undo that."""
    environment: dict[bytes, bytes] = dict(getattr(os, "environb", None) or os.environ)  # type: ignore[arg-type]
    if environment.get(b"LC_CTYPE") not in _COERCED_LOCALES:
        return environment
    try:
        with open("/proc/self/environ", "rb") as initial:
            _, was_set, rest = (b"\0" + initial.read()).partition(b"\0LC_CTYPE=")
    except OSError:  # not Linux: the C locale also turns on UTF-8 mode, which is the only trace left
        if sys.flags.utf8_mode:
            del environment[b"LC_CTYPE"]
        return environment
    del environment[b"LC_CTYPE"]
    return environment | {b"LC_CTYPE": rest.partition(b"\0")[0]} if was_set else environment
