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
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000


def read_within(seconds: float) -> bytes:
    """The next bytes on stdin. Empty at its end, and when none come in time."""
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


def git_bash() -> str | None:
    """Where the client looks: its variable, the usual folders, then beside `git`."""
    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    candidates += [f"C:/{folder}/Git/bin/bash.exe" for folder in ("Program Files", "Program Files (x86)")]
    if git := _on_path("git.exe"):
        candidates.append(os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "bash.exe"))
    return next(filter(os.path.isfile, candidates), None)


def shell() -> list[str]:
    """The start of the command line with which the client runs a command."""
    if bash := git_bash():
        return [bash, "-c"]
    built_in = os.environ.get("SYSTEMROOT", "C:/Windows") + "/System32/WindowsPowerShell/v1.0/powershell.exe"
    return [_on_path("pwsh.exe") or built_in, "-NoProfile", "-NonInteractive", "-Command"]


def _on_path(program: str) -> str | None:
    # Not shutil.which: it looks in the working directory, which is the user's project.
    folders = filter(os.path.isabs, os.environ.get("PATH", "").split(os.pathsep))
    return next(filter(os.path.isfile, (os.path.join(folder, program) for folder in folders)), None)


def hand_over(command: str, payload: bytes, marker: str) -> None:
    """Run the command and exit as it does. If we are killed first, Windows kills it too."""
    import subprocess

    job = _Job()
    job.set_limits(_KILL_ON_JOB_CLOSE)
    finished = subprocess.run([*shell(), command], input=payload, stdout=1, stderr=2, env={**os.environ, marker: "1"})
    job.set_limits(0)  # what it left running on purpose would have lived on without us, too
    os._exit(finished.returncode - 2**32 if finished.returncode >= 2**31 else finished.returncode)


class _Job:
    """A job object that holds this process, so that a child is in it from its first instruction."""

    def __init__(self) -> None:
        import ctypes

        self.kernel = ctypes.WinDLL("kernel32")
        self.kernel.CreateJobObjectW.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.kernel.CreateJobObjectW(None, None))
        self.kernel.AssignProcessToJobObject(self.handle, ctypes.c_void_p(_winapi.GetCurrentProcess()))

    def set_limits(self, flags: int) -> None:
        import struct

        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: two times, LimitFlags, more limits, I/O counters, memory limits.
        limits = struct.pack("qqINNINII6Q4N", 0, 0, flags, *[0] * 16)
        self.kernel.SetInformationJobObject(self.handle, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
