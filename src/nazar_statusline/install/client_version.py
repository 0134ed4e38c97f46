"""Which version of Claude Code reads a config dir."""

import re
import subprocess

from nazar_statusline.install.plugin_commands import client_program
from nazar_statusline.sessions.snapshots import Snapshots

_SESSIONS_LOOKED_AT, _TIMEOUT_SECONDS = 5, 10


def oldest_in_use(config_dir: str) -> tuple[int, ...] | None:
    """Of the client on the PATH, and of those that drew the latest lines. None if there is neither."""
    written = [str(one.figures.payload.raw.get("version")) for one in Snapshots(config_dir).latest(_SESSIONS_LOOKED_AT)]
    if program := client_program():
        try:
            answer = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=_TIMEOUT_SECONDS)
            written.append(answer.stdout.decode(errors="replace"))
        except (OSError, subprocess.TimeoutExpired):
            return None
    numbers = filter(None, (re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", one) for one in written))
    return min((tuple(map(int, found.groups())) for found in numbers), default=None)
