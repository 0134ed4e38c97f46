"""Which sessions the plugin is holding, and what the user has let go on."""

from __future__ import annotations

from nazar_statusline.core.quota.pause import Passes
from nazar_statusline.core.values import at, number, whole
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import files, processes


class Pause:
    """`until` is None for one that ends only with a key."""

    def __init__(self, until: float | None) -> None:
        self.until = until


def begin(home: Home, session_id: str | None, pid: int | None, until: float, is_timed: bool) -> None:
    files.write_versioned(_path(home, session_id), {"pid": pid, "until": until, "needs_a_key": not is_timed})


def passes(home: Home, pid: int | None) -> Passes:
    """Return what the user has let go on in one client, which holds over a /clear."""
    return Passes(at(files.read_versioned(_passes_path(home, pid)), "granted"))


def save_passes(home: Home, pid: int | None, changed: Passes) -> None:
    files.write_versioned(_passes_path(home, pid), {"granted": changed.granted})


def _passes_path(home: Home, pid: int | None) -> str:
    return f"{home.pauses}/passes-of-{pid}.json"


def end(home: Home, session_id: str | None) -> None:
    files.remove(_path(home, session_id))


def pause_of(home: Home, session_id: str | None, now: float) -> Pause | None:
    """Return a session's pause, if it is in one.

    A client that is killed leaves its note behind, so it has to be running.
    """
    note = files.read_versioned(_path(home, session_id))
    until = number(at(note, "until"))
    pid = whole(at(note, "pid"))
    if until and now < until and (pid is None or processes.is_running(pid)):
        return Pause(None if at(note, "needs_a_key") else until)
    return None


def _path(home: Home, session_id: str | None) -> str:
    return f"{home.pauses}/{session_file(session_id)}"
