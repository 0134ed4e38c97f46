"""Commands that run side by side, each to its own deadline, and leave no process behind."""

from __future__ import annotations

import sys

MOST_OUTPUT = 1024 * 1024


class Job:
    """In `variables`, None takes a variable away. Once it has run, an `exit_code` of None says that it was too slow."""

    exit_code: int | None = None
    output = b""

    def __init__(
        self, arguments: list[str], folder: str, stdin: bytes, variables: dict[str, str | None], seconds: float
    ) -> None:
        self.arguments = arguments
        self.folder = folder
        self.stdin = stdin
        self.variables = variables
        self.seconds = seconds


def run_all(jobs: list[Job]) -> None:
    """When this returns, whatever the jobs started is gone. If we are killed first, it is gone soon after."""
    if sys.platform == "win32":
        from nazar_statusline.system.windows_children import run
    else:
        from nazar_statusline.system.posix_children import run

    run(jobs)
