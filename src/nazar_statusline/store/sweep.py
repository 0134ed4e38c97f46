"""Remove what is no longer needed. It runs when a session first appears."""

from __future__ import annotations

from nazar_statusline.core.formats import DAY, MINUTE
from nazar_statusline.store import captures, turn_log
from nazar_statusline.system import files
from nazar_statusline.system.calls import WINDOWS, os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_CAPTURE_SECONDS = 7 * DAY
_TEMPORARY_SECONDS = 10 * MINUTE


def sweep(home: Home, history_days: int, now: float) -> None:
    for path in captures.paths(home):
        if _older(path, now - _CAPTURE_SECONDS):
            files.remove(path)
    _sweep_state(home, now)
    for folder in (home.captures, home.sessions, home.accounts, home.guards, home.cache):
        for name in files.names(folder):
            if name.endswith(files.TEMPORARY_SUFFIX) and _is_stray(folder, name, now):
                files.remove(f"{folder}/{name}")
    if history_days:  # turning the history off stops it, and deletes nothing
        oldest = turn_log.day_file(now - history_days * DAY)
        for name in files.names(home.history):
            if name.endswith(turn_log.SUFFIX) and name < oldest:
                files.remove(f"{home.history}/{name}")


def _sweep_state(home: Home, now: float) -> None:
    """State is written only when it changes, so it lives as long as its capture does."""
    captured = {name.removesuffix(".json") for name in files.names(home.captures)}
    for folder in (home.sessions, home.guards):
        for name in files.names(folder):
            path, (stem, _, suffix) = f"{folder}/{name}", name.rpartition(".")
            if suffix in ("json", "jsonl") and stem not in captured and _older(path, now - _TEMPORARY_SECONDS):
                files.remove(path)


def _older(path: str, limit: float) -> bool:
    modified_at = files.modified_at(path)
    return modified_at is not None and modified_at < limit


def _is_stray(folder: str, name: str, now: float) -> bool:
    writer = name.removeprefix(".").removesuffix(files.TEMPORARY_SUFFIX)
    if writer.isdecimal() and not WINDOWS:  # there, signal 0 is Ctrl-C
        try:
            os.kill(int(writer), 0)
        except (OSError, OverflowError):
            return True
    return _older(f"{folder}/{name}", now - _TEMPORARY_SECONDS)
