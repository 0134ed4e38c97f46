"""Remove what is no longer needed. It runs when a session first appears."""

from __future__ import annotations

from nazar_statusline.core.formats import DAY, MINUTE
from nazar_statusline.core.values import number
from nazar_statusline.store import captures, turn_log
from nazar_statusline.system import files, timestamps
from nazar_statusline.system.processes import is_running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

_CAPTURE_SECONDS = 7 * DAY
_TEMPORARY_SECONDS = 10 * MINUTE
_LONGEST_PAUSE = 8 * DAY
_DOUBT_SECONDS = 7 * DAY


def sweep(home: Home, history_days: int, options_are_sound: bool, now: float) -> None:
    for folder in (home.captures, home.headless, home.sessions, home.accounts, home.guards, home.cache, home.results):
        for name in files.names(folder):
            if name.endswith(files.TEMPORARY_SUFFIX) and _is_stray(folder, name, now):
                files.remove(f"{folder}/{name}")
    remove_linked_bytecode(home)
    trusted, doubted_since = trusted_time(home, now)
    files.write_versioned(home.last_sweep, {"trusted": trusted, "doubted_since": doubted_since})
    if options_are_sound and not history_days:
        remove_index(home)
    if not options_are_sound or doubted_since:
        return
    folders = home.results, home.pauses, home.confirmed
    notes = [f"{folder}/{name}" for folder in folders for name in files.names(folder) if name != ".lock"]
    for path in (*captures.paths(home), *notes):
        if _older(path, now - _CAPTURE_SECONDS):
            files.remove(path)
    _sweep_state(home, now)
    if history_days:  # turning the history off stops it, and deletes nothing
        oldest = turn_log.day_file(now - history_days * DAY)
        for name in files.names(home.history):
            if name.endswith(turn_log.SUFFIX) and name < oldest:
                files.remove(f"{home.history}/{name}")


def remove_index(home: Home) -> None:
    """With its side files, and any damaged copy."""
    folder, _, index = home.index.rpartition("/")
    for name in files.names(folder):
        if name.startswith(index):
            files.remove(f"{folder}/{name}")
    files.remove(home.indexed_today)


def remove_linked_bytecode(home: Home) -> None:
    """Version 0.2.2 kept its code in the cache. Its launchers work without these files too."""
    for name in files.names(home.cache):
        if name.startswith(("modules.", "start.")):
            files.remove(f"{home.cache}/{name}")


def trusted_time(home: Home, now: float) -> tuple[float, float | None]:
    """The last time at which the clock agreed with our files, and since when it has not.

    A clock that has jumped ahead looks just like a long holiday. So after either, nothing is removed until the clock
    has kept to its new time for a week.
    """
    saved = files.read_versioned(home.last_sweep) or {}
    trusted, doubted_since = number(saved.get("trusted")), number(saved.get("doubted_since"))
    if trusted is None:
        days = (timestamps.read(f"{name[:10]}T23:59:59Z") for name in files.names(home.history))
        trusted = max(filter(None, days), default=now)
    else:
        trusted = min(trusted, files.modified_at(home.last_sweep) or trusted)
    if now - trusted <= _LONGEST_PAUSE:
        return now, None
    if doubted_since is None or not 0 <= now - doubted_since <= _DOUBT_SECONDS + _LONGEST_PAUSE:
        return trusted, now
    return (now, None) if now - doubted_since >= _DOUBT_SECONDS else (trusted, doubted_since)


def _sweep_state(home: Home, now: float) -> None:
    """State is written only when it changes, so it lives as long as its capture does."""
    captured = {name.removesuffix(".json") for folder in (home.captures, home.headless) for name in files.names(folder)}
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
    if writer.isdecimal() and not is_running(int(writer)):
        return True
    return _older(f"{folder}/{name}", now - _TEMPORARY_SECONDS)
