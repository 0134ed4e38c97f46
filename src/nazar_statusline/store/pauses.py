"""Which sessions the plugin is holding until the quota resets."""

from __future__ import annotations

from nazar_statusline.core.values import at, number, whole
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import files, processes


def begin(home: Home, session_id: str | None, pid: int | None, until: float) -> None:
    files.write_versioned(_path(home, session_id), {"pid": pid, "until": until})


def end(home: Home, session_id: str | None) -> None:
    files.remove(_path(home, session_id))


def paused_until(home: Home, session_id: str | None, now: float) -> float | None:
    """A client that is killed leaves its note behind, so it has to be running."""
    note = files.read_versioned(_path(home, session_id))
    until, pid = number(at(note, "until")), whole(at(note, "pid"))
    return until if until and now < until and (pid is None or processes.is_running(pid)) else None


def _path(home: Home, session_id: str | None) -> str:
    return f"{home.pauses}/{session_file(session_id)}"
