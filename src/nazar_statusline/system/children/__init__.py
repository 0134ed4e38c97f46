"""Commands that run side by side, each to its own deadline, and leave no process behind."""

import sys

from nazar_statusline.system.children.job import Job


def run_all(jobs: list[Job]) -> None:
    """Run jobs side by side.

    When this returns, whatever the jobs started is gone. If we are killed first, it is gone soon after.
    """
    if sys.platform == "win32":
        from nazar_statusline.system.children.windows import run
    else:
        from nazar_statusline.system.children.posix import run

    run(jobs)
