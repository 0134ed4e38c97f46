"""Run a command as the client would, and see what it leaves behind."""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass

import psutil

from nazar_statusline.client import shells

TIMEOUT_SECONDS = 5
_TAG = "NAZAR_DOCTOR_TRIAL"
_GRACE_SECONDS = 0.3


@dataclass(frozen=True)
class Trial:
    exit_code: int | None  # None if it had to be stopped
    output: str
    errors: str
    seconds: float
    left_behind: list[str]


def run(command: str, payload: bytes, variables: dict[str, str]) -> Trial:
    # A helper in the background would hold a pipe open, so the output goes to files.
    tag = uuid.uuid4().hex
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        shell = subprocess.Popen(
            [*shells.arguments(), command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=errors,
            env={**os.environ, **variables, _TAG: tag},
            start_new_session=True,
        )
        with suppress(subprocess.TimeoutExpired):
            shell.communicate(payload, TIMEOUT_SECONDS)
        exit_code = shell.poll()
        shell.kill()
        shell.wait()
        seconds = time.perf_counter() - started
        left_behind = _end_descendants(tag, shell.pid)
        output.seek(0)
        errors.seek(0)
        texts = [file.read(4096).decode(errors="replace").strip() for file in (output, errors)]
    return Trial(exit_code, texts[0], texts[1], seconds, left_behind)


def _end_descendants(tag: str, session: int) -> list[str]:
    """End what a trial run has left, and return the names.

    They are known by their session, or by a variable if they have left it. macOS hides those of its own programs.
    """
    tagged = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            is_in_session = sys.platform != "win32" and os.getsid(process.pid) == session
            if process.pid != os.getpid() and (is_in_session or process.environ().get(_TAG) == tag):
                tagged.append(process)
    names = []
    for process in psutil.wait_procs(tagged, _GRACE_SECONDS)[1]:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                names.append(process.name())
                process.kill()
    return names
