"""Waiting for stdin, and running the previous command, on Windows. There is no exec there."""

from __future__ import annotations

import os
import sys
import time

assert sys.platform == "win32"

import _winapi  # noqa: E402
import msvcrt  # noqa: E402

_CHUNK = 64 * 1024
_POLL_SECONDS = 0.005


def read_within(seconds: float) -> bytes:
    """Return the next bytes on stdin. Empty at its end, and when none come in time."""
    deadline = time.monotonic() + seconds
    try:
        msvcrt.setmode(0, os.O_BINARY)
        while _would_block():
            if time.monotonic() >= deadline:
                return b""
            time.sleep(_POLL_SECONDS)
        return os.read(0, _CHUNK)
    except OSError:
        return b""


def _would_block() -> bool:
    try:
        return not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0), 0)[0]
    except OSError:  # a file, or a pipe that has ended: a read returns at once
        return False


def hand_over(command: str, payload: bytes, variables: dict[str, str]) -> None:
    """Run the command and exit as it does. If we are killed first, Windows kills it too."""
    import subprocess

    from nazar_statusline.client import shells
    from nazar_statusline.system.children.windows import JobObject

    with JobObject.around_this_process():  # what it leaves running on purpose would have lived on without us, too
        finished = subprocess.run(
            [*shells.arguments(), command], input=payload, stdout=1, stderr=2, env=os.environ | variables
        )
    exit_code = finished.returncode
    if exit_code >= 2**31:  # Windows gives it unsigned, and takes it signed
        exit_code -= 2**32
    os._exit(exit_code)
