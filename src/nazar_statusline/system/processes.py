"""Whether another process is still there."""

from __future__ import annotations

import sys

from nazar_statusline.system.calls import os

_QUERY_LIMITED_INFORMATION = 0x1000
_STILL_ACTIVE = 259
_STATE, _START_TIME = 0, 19  # among the fields that follow the name in /proc/PID/stat


def is_running(pid: int, started: str | None = None) -> bool:
    """Return whether a process runs.

    On Linux, `started` is its start time in clock ticks, which tells it from a later process with the same id.
    """
    if sys.platform == "win32" or not exists(pid):
        return exists(pid)
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as status:
            fields = status.read().rpartition(b")")[2].decode().split()
        return fields[_STATE] != "Z" and started in (None, fields[_START_TIME])
    except (OSError, IndexError):
        return True


def exists(pid: int) -> bool:
    """Return quickly whether a process exists. A zombie does."""
    if not 0 < pid < 2**31:
        return False
    if sys.platform == "win32":  # there, signal 0 is Ctrl-C
        import _winapi

        try:
            handle = _winapi.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid)
        except OSError as error:
            return isinstance(error, PermissionError)
        exit_code = _winapi.GetExitCodeProcess(handle)
        _winapi.CloseHandle(handle)
        return exit_code == _STILL_ACTIVE
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def namespace() -> str | None:
    """Return our PID namespace, as in "pid:[4026531836]". A process id from another one means nothing here."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return None
