"""Which sessions the plugin is holding until the quota resets."""

from __future__ import annotations

from nazar_statusline.core.quota.pause import Passes
from nazar_statusline.core.values import at, number, whole
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import files, processes


def begin(home: Home, session_id: str | None, pid: int | None, until: float, heard_at: float) -> None:
    files.write_versioned(_path(home, session_id), {"pid": pid, "until": until, "heard_at": heard_at})


def heard_at(home: Home, session_id: str | None) -> float | None:
    """Return when a paused session heard the figure that paused it."""
    return number(at(files.read_versioned(_path(home, session_id)), "heard_at"))


def passes(home: Home, pid: int | None) -> Passes:
    """Return what the user has let go on in one client, which holds over a /clear."""
    return Passes(at(files.read_versioned(_passes_path(home, pid)), "granted"))


def save_passes(home: Home, pid: int | None, changed: Passes) -> None:
    files.write_versioned(_passes_path(home, pid), {"granted": changed.granted})


def _passes_path(home: Home, pid: int | None) -> str:
    return f"{home.pauses}/passes-of-{pid}.json"


def end(home: Home, session_id: str | None) -> None:
    files.remove(_path(home, session_id))


def paused_until(home: Home, session_id: str | None, now: float) -> float | None:
    """Return when a session's pause ends, or None.

    A client that is killed leaves its note behind, so it has to be running.
    """
    note = files.read_versioned(_path(home, session_id))
    until = number(at(note, "until"))
    pid = whole(at(note, "pid"))
    if until and now < until and (pid is None or processes.is_running(pid)):
        return until
    return None


def _path(home: Home, session_id: str | None) -> str:
    return f"{home.pauses}/{session_file(session_id)}"
