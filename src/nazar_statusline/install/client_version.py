"""Which version of Claude Code reads a config dir."""

import re
import subprocess

from nazar_statusline.client.session_registry import ENDED
from nazar_statusline.install.plugin_commands import client_program
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots

Version = tuple[int, ...]

_SESSIONS_LOOKED_AT = 5
_TIMEOUT_SECONDS = 10


def oldest_in_use(config_dir: str) -> Version | None:
    """Return the oldest of the client on the PATH and of those that drew the latest lines, or None if unknown."""
    on_the_path = _on_the_path()
    if client_program() and not on_the_path:
        return None
    return _oldest([on_the_path, *map(_version_of, Snapshots(config_dir).latest(_SESSIONS_LOOKED_AT))])


def in_use_now(config_dir: str) -> Version | None:
    """Return the oldest of the client on the PATH and of those that run. With neither, that of the last session."""
    latest = Snapshots(config_dir).latest(_SESSIONS_LOOKED_AT)
    running = [_version_of(one) for one in latest if one.activity.status not in (None, ENDED)]
    return _oldest([_on_the_path(), *running]) or _oldest([_version_of(one) for one in latest[:1]])


def _on_the_path() -> Version | None:
    program = client_program()
    if program is None:
        return None
    try:
        answer = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return _parsed(answer.stdout.decode(errors="replace"))


def _version_of(session: Snapshot) -> Version | None:
    return _parsed(str(session.figures.payload.raw.get("version")))


def _parsed(written: str) -> Version | None:
    found = re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", written)
    if not found:
        return None
    return tuple(map(int, found.groups()))


def _oldest(versions: list[Version | None]) -> Version | None:
    return min(filter(None, versions), default=None)
