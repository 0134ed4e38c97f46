"""What each session is doing, from the files that every running client keeps in `<config dir>/sessions`."""

from __future__ import annotations

from nazar_statusline.core.values import LATEST_TIME, last_part, number, string, text, whole
from nazar_statusline.system import files, processes

WAITING = "waiting"
WORKING = "working"
IDLE = "idle"
ENDED = "ended"
# The most pressing first. With `shell`, a turn has ended and a command of it still runs.
_STATUSES = {"waiting": WAITING, "busy": WORKING, "idle": IDLE, "shell": IDLE}
_LARGEST_ENTRY = 64 * 1024


class Activity:
    """What a session is doing. `status` is None if it cannot be told, and `since` is when it began."""

    session_id: str | None = None
    name: str | None = None
    folder_name: str | None = None
    tmux_pane: str | None = None
    since: float | None = None

    def __init__(self, status: str | None = None, waiting_for: str | None = None) -> None:
        self.status = status
        self.waiting_for = waiting_for


class Registry:
    def __init__(self, config_dir: str) -> None:
        self.entries = [entry for _, path in _listed(config_dir) if (entry := files.read_object(path, _LARGEST_ENTRY))]

    def activity(self, session_id: str | None, known_pids: list[str]) -> Activity:
        """Return what a session is doing. `known_pids` are the processes that have rendered this session."""
        own = [entry for entry in self.entries if session_id and entry.get("sessionId") == session_id]
        live = list(filter(_is_live, own))
        for written, status in _STATUSES.items():
            for entry in live:
                if entry.get("status") == written:
                    return _activity(entry, status)
        if live or not all(map(_is_here, own)):
            return _activity((live or own)[0], None)
        # A killed client leaves its entry, one that exits removes it, and after /clear it names the new session.
        registered = {str(entry.get("pid")) for entry in self.entries}
        unregistered = [int(pid) for pid in known_pids if pid not in registered and pid.isdecimal()]
        has_ended = bool(own or known_pids) and not any(map(processes.is_running, unregistered))
        return Activity(ENDED if has_ended else None)


def waiting(config_dirs: list[str]) -> list[Activity]:
    """Return the sessions that need the user, the one that has waited longest first.

    A dead client's file is not opened.
    """
    paths = [path for folder in config_dirs for pid, path in _listed(folder) if processes.exists(pid)]
    entries = [files.read_object(path, _LARGEST_ENTRY) or {} for path in paths]
    found = [_activity(entry, WAITING) for entry in entries if entry.get("status") == "waiting" and _is_live(entry)]
    return sorted(found, key=lambda activity: activity.since or LATEST_TIME)


def _listed(config_dir: str) -> list[tuple[int, str]]:
    """Return the process id and the path of each entry.

    The folder also holds `.key` files, which must never be opened.
    """
    folder = f"{config_dir}/sessions"
    parts = (name.partition(".") for name in files.names(folder))
    return [(int(pid), f"{folder}/{pid}.json") for pid, _, suffix in parts if suffix == "json" and pid.isdecimal()]


def _is_here(entry: dict[str, object]) -> bool:
    domain = string(entry.get("pidDomain")) or ""
    return "pid:[" not in domain or domain.endswith(processes.namespace() or "elsewhere")


def _is_live(entry: dict[str, object]) -> bool:
    started = string(entry.get("procStart")) or ""
    pid = whole(entry.get("pid")) or 0
    start_ticks = started if started.isdecimal() else None
    return _is_here(entry) and processes.is_running(pid, start_ticks)


def _activity(entry: dict[str, object], status: str | None) -> Activity:
    activity = Activity(status, text(entry.get("waitingFor")) if status == WAITING else None)
    _, is_in_tmux, pane = (string(entry.get("tmux")) or "").rpartition("%")
    milliseconds = number(entry.get("statusUpdatedAt"), 1000 * LATEST_TIME)
    activity.session_id = string(entry.get("sessionId"))
    if entry.get("nameSource") == "derived":
        activity.name = None
    else:
        activity.name = text(entry.get("name"))
    activity.folder_name = text(last_part(string(entry.get("cwd")) or ""))
    if is_in_tmux and pane.isdecimal():
        activity.tmux_pane = f"%{pane}"
    else:
        activity.tmux_pane = None
    activity.since = milliseconds / 1000 if milliseconds else None
    return activity
