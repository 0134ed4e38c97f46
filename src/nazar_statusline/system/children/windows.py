"""Running jobs on Windows, where a job object kills a whole tree when its last handle closes."""

from __future__ import annotations

import ctypes
import os
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nazar_statusline.system.children.job import MOST_OUTPUT, Job

assert sys.platform == "win32"

import _winapi  # noqa: E402

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_CREATE_SUSPENDED = 0x4
_COULD_NOT_START = 127
_LAST_OUTPUT_SECONDS = 0.2


class JobObject:
    def __init__(self, process_handle: int) -> None:
        self.kernel = ctypes.WinDLL("kernel32")
        self.kernel.CreateJobObjectW.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.kernel.CreateJobObjectW(None, None))
        self.kernel.AssignProcessToJobObject(self.handle, ctypes.c_void_p(process_handle))
        self._set_limits(_KILL_ON_JOB_CLOSE)

    @classmethod
    @contextmanager
    def around_this_process(cls) -> Iterator[None]:
        """Put this process into a job for a while, so that a child is in it from its start, and dies with us."""
        job = cls(_winapi.GetCurrentProcess())
        try:
            yield
        finally:
            job._set_limits(0)

    def kill(self) -> None:
        self.kernel.TerminateJobObject(self.handle, 1)

    def _set_limits(self, flags: int) -> None:
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: two times, LimitFlags, more limits, I/O counters, memory limits.
        limits = struct.pack("qqINNINII6Q4N", 0, 0, flags, *[0] * 16)
        self.kernel.SetInformationJobObject(self.handle, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))


def run(jobs: list[Job]) -> None:
    with JobObject.around_this_process():
        threads = [threading.Thread(target=_run_one, args=(job,)) for job in jobs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _run_one(job: Job) -> None:
    deadline = time.monotonic() + job.seconds
    _run_command(job, deadline)
    while job.exit_code is not None and job.go_on():
        _run_command(job, deadline)


def _run_command(job: Job, deadline: float) -> None:
    environment = {name: value for name, value in (dict(os.environ) | job.variables).items() if value is not None}
    try:
        # It starts suspended, so that nothing it starts can get out before it is in a job of its own.
        process = subprocess.Popen(
            job.arguments,
            cwd=job.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if job.keeps_errors else subprocess.DEVNULL,
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
        )
    except (OSError, ValueError):
        job.exit_code = _COULD_NOT_START
        return
    handle = int(process._handle)  # type: ignore[attr-defined]
    tree = JobObject(handle)
    ctypes.WinDLL("ntdll").NtResumeProcess(ctypes.c_void_p(handle))
    reader = threading.Thread(target=_read, args=(process, job), daemon=True)
    reader.start()
    threading.Thread(target=_feed, args=(process, job.stdin), daemon=True).start()
    with suppress(subprocess.TimeoutExpired):
        job.exit_code = process.wait(max(0, deadline - time.monotonic()))
    tree.kill()
    reader.join(_LAST_OUTPUT_SECONDS)


def _feed(process: subprocess.Popen[bytes], data: bytes) -> None:
    assert process.stdin
    with suppress(OSError), process.stdin:
        process.stdin.write(data)


def _read(process: subprocess.Popen[bytes], job: Job) -> None:
    assert process.stdout
    while chunk := os.read(process.stdout.fileno(), MOST_OUTPUT):
        if len(job.output) < MOST_OUTPUT:
            job.output += chunk
