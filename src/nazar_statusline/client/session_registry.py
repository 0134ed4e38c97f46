"""What each session is doing, from the files that every running client keeps in `<config dir>/sessions`."""

import re
from dataclasses import dataclass

from nazar_statusline.core.values import string, text, whole
from nazar_statusline.system import files, processes

WAITING, WORKING, IDLE, ENDED = "waiting", "working", "idle", "ended"
_STATUSES = {"waiting": WAITING, "busy": WORKING, "idle": IDLE}  # the most pressing first
_ENTRY = re.compile(r"\d+\.json")  # the folder also holds `.key` files, which must never be opened
_PANE = re.compile(r"%\d+$")
_LARGEST_ENTRY = 64 * 1024


@dataclass(frozen=True)
class Activity:
    """`status` is None if it cannot be told."""

    status: str | None = None
    waiting_for: str | None = None
    name: str | None = None
    tmux_pane: str | None = None


class Registry:
    def __init__(self, config_dir: str) -> None:
        folder = f"{config_dir}/sessions"
        found = (
            files.read_object(f"{folder}/{name}", _LARGEST_ENTRY)
            for name in files.names(folder)
            if _ENTRY.fullmatch(name)
        )
        self.entries = [entry for entry in found if entry]

    def activity(self, session_id: str | None, known_pids: list[str]) -> Activity:
        """`known_pids` are the processes that have rendered this session."""
        own = [entry for entry in self.entries if session_id and entry.get("sessionId") == session_id]
        live = [entry for entry in own if _is_here(entry) and _is_running(entry)]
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


def _is_here(entry: dict[str, object]) -> bool:
    domain = string(entry.get("pidDomain")) or ""
    return "pid:[" not in domain or domain.endswith(processes.namespace() or "elsewhere")


def _is_running(entry: dict[str, object]) -> bool:
    started = string(entry.get("procStart"))
    return processes.is_running(whole(entry.get("pid")) or 0, started if started and started.isdecimal() else None)


def _activity(entry: dict[str, object], status: str | None) -> Activity:
    pane = _PANE.search(string(entry.get("tmux")) or "")
    return Activity(
        status,
        waiting_for=text(entry.get("waitingFor")) if status == WAITING else None,
        name=None if entry.get("nameSource") == "derived" else text(entry.get("name")),
        tmux_pane=pane[0] if pane else None,
    )
