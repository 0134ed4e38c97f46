"""Writing `limits.json`, which nazar-tray and other providers share with us. Only what we know better changes."""

import json
from pathlib import Path
from typing import Any

from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import number
from nazar_statusline.system import durable, files, timestamps

_LOCK_SECONDS = 5 * MINUTE
# `detailed` says that a window came from the tray's own request, which ours did not.
_WINDOW_KEYS = ("percent", "resetsAt", "windowMinutes", "state", "error", "detailed")


def write(path: Path, limits: dict[str, Any], now: float) -> bool:
    """Write the limits file, and return whether it changed."""
    lock = path.with_name("limits.lock")
    if now - (files.modified_at(str(lock)) or 0) < _LOCK_SECONDS:
        raise Refusal(f"nazar-tray is writing {path}: {lock} is in use. Quit it, or give --write another path.")
    earlier = files.read_object(str(path)) if files.size(str(path)) else {}
    if earlier is None or earlier.get("schemaVersion", 1) != limits["schemaVersion"]:
        raise Refusal(f"{path} is not a limits file of version 1. Move it away, or give --write another path.")
    providers = _object(earlier.get("providers"))
    claude = _merged(_object(providers.get("claude")), limits["providers"]["claude"], now)
    if claude == providers.get("claude"):
        return False
    document = earlier | limits | {"providers": providers | {"claude": claude}}
    durable.write(path, json.dumps(document, indent=2).encode() + b"\n")
    return True


def _merged(theirs: dict[str, Any], ours: dict[str, Any], now: float) -> dict[str, Any]:
    their_time, our_time = (timestamps.read(provider.get("sourceAt")) or 0 for provider in (theirs, ours))
    is_ours_newer = our_time >= their_time or theirs.get("source") == ours.get("source")
    windows = _object(theirs.get("windows"))
    has_news = False
    for name, window in ours.get("windows", {}).items():
        known = _object(windows.get(name))
        is_reading = "percent" in window
        holds = _holds(known, now)
        if (is_reading and (is_ours_newer or not holds)) or not known or ("percent" in known and not holds):
            windows[name] = window | _object(known, without=_WINDOW_KEYS)
            has_news = has_news or is_reading
    if not windows:
        return theirs or ours
    merged = ours | theirs | {"windows": windows}
    if has_news:
        merged |= {key: ours[key] for key in ("configured", "source", "sourceAt") if key in ours}
    if windows != theirs.get("windows"):
        running = [name for name, window in windows.items() if _holds(_object(window), now)]
        merged.pop("binding", None)
        merged |= {"binding": max(running, key=lambda name: windows[name]["percent"])} if running else {}
    return merged


def _holds(window: dict[str, Any], now: float) -> bool:
    return number(window.get("percent")) is not None and (timestamps.read(window.get("resetsAt")) or now + 1) > now


def _object(value: object, without: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return {key: member for key, member in value.items() if key not in without}
