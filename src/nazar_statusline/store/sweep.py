"""Remove what is no longer needed. It runs when a session first appears."""

from __future__ import annotations

from nazar_statusline.core.formats import DAY, MINUTE
from nazar_statusline.core.values import at, number
from nazar_statusline.store import captures, own_files, turn_log
from nazar_statusline.store.state import Journal
from nazar_statusline.system import files, timestamps
from nazar_statusline.system.processes import is_running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_CAPTURE_SECONDS = 7 * DAY
_TEMPORARY_SECONDS = 10 * MINUTE
_LONGEST_PAUSE = 8 * DAY
_DOUBT_SECONDS = 7 * DAY


def sweep(home: Home, history_days: int | None, options_are_sound: bool, now: float) -> None:
    for folder in (home.captures, home.headless, home.sessions, home.accounts, home.guards, home.cache, home.results):
        for name in files.names(folder):
            if _is_stray(folder, name, now):
                files.remove(f"{folder}/{name}")
    trusted, doubted_since = trusted_time(home, now)
    files.write_versioned(home.last_sweep, {"trusted": trusted, "doubted_since": doubted_since})
    if not options_are_sound or doubted_since:
        return
    short_lived = (
        (captures.paths(home), own_files.is_capture),
        (own_files.within(home.results), own_files.is_result),
        (own_files.within(home.pauses) + own_files.within(home.confirmed), own_files.is_state),
    )
    for paths, is_ours in short_lived:
        for path in paths:
            if _older(path, now - _CAPTURE_SECONDS) and is_ours(path):
                files.remove(path)
    _sweep_state(home, now)
    if history_days:  # turning the history off stops it, and deletes nothing
        for path in expired_log_files(home, history_days, now):
            files.remove(path)


def expired_log_files(home: Home, history_days: int, now: float) -> list[str]:
    oldest = turn_log.day_file(max(0, now - history_days * DAY))
    older = (f"{home.history}/{name}" for name in files.names(home.history) if name < oldest)
    return list(filter(own_files.is_day_log, older))


def is_clock_trusted(home: Home, now: float) -> bool:
    """Return whether old things may be deleted by this time. A sweep may have just decided so."""
    decided_at = number(at(files.read_versioned(home.last_sweep), "trusted")) or 0
    return 0 <= now - decided_at < MINUTE or not trusted_time(home, now)[1]


def trusted_time(home: Home, now: float) -> tuple[float, float | None]:
    """Return the last time at which the clock agreed with our files, and since when it has not.

    A clock that has jumped ahead looks just like a long holiday. So after either, nothing is removed until the clock
    has kept to its new time for a week.
    """
    saved = files.read_versioned(home.last_sweep) or {}
    trusted = number(saved.get("trusted"))
    doubted_since = number(saved.get("doubted_since"))
    if trusted is None:
        days = (timestamps.read(f"{name[:10]}T23:59:59Z") for name in files.names(home.history))
        trusted = max(filter(None, days), default=now)
    else:
        trusted = min(trusted, files.modified_at(home.last_sweep) or trusted)
    if now - trusted <= _LONGEST_PAUSE:
        return now, None
    if doubted_since is None or not 0 <= now - doubted_since <= _DOUBT_SECONDS + _LONGEST_PAUSE:
        return trusted, now
    if now - doubted_since >= _DOUBT_SECONDS:
        return (now, None)
    return (trusted, doubted_since)


def _sweep_state(home: Home, now: float) -> None:
    """Delete the state of sessions that are gone.

    State is written only when it changes, so it lives as long as its capture does.
    """
    captured = {name.removesuffix(".json") for folder in (home.captures, home.headless) for name in files.names(folder)}
    for folder in (home.sessions, home.guards):
        for name in files.names(folder):
            path = f"{folder}/{name}"
            is_unused = name.rpartition(".")[0] not in captured and _older(path, now - _TEMPORARY_SECONDS)
            if is_unused and own_files.is_state(path) and not _has_a_running_process(path):
                files.remove(path)


def _has_a_running_process(state_path: str) -> bool:
    """Return whether a session is still open. A terminal can stay open for weeks without a render."""
    processes = at(Journal(state_path).latest, "processes")
    if isinstance(processes, list):
        pids = [str(at(process, "pid")) for process in processes]
    else:
        pids = []
    return any(pid.isdecimal() and is_running(int(pid)) for pid in pids)


def _older(path: str, limit: float) -> bool:
    modified_at = files.modified_at(path)
    return modified_at is not None and modified_at < limit


def _is_stray(folder: str, name: str, now: float) -> bool:
    writer = own_files.writer_of_temporary(name)
    if writer is None:
        return False
    return not is_running(writer) or _older(f"{folder}/{name}", now - _TEMPORARY_SECONDS)
