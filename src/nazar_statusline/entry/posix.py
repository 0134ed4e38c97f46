"""Waiting for stdin, and becoming the previous command, on POSIX."""

from __future__ import annotations

import sys

from nazar_statusline.system.calls import os

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` would import `enum`

_CHUNK = 64 * 1024


def read_within(seconds: float) -> bytes:
    """Return the next bytes on stdin. Empty at its end, and when none come in time."""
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


def hand_over(command: str, payload: bytes, variables: dict[str, str]) -> None:
    """Replace this process with the command, as the client would have started it. Returns only by raising."""
    from nazar_statusline.system import pipes

    descriptor = pipes.holding(payload)
    if descriptor != 0:
        os.dup2(descriptor, 0)
        os.close(descriptor)
    os.set_inheritable(0, True)
    environment = pipes.environment_before_python() | {
        name.encode(): value.encode() for name, value in variables.items()
    }
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve("/bin/sh", ["/bin/sh", "-c", command], environment)
