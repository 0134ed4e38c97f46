"""Writing `limits.json`, which nazar-tray and other providers share with us."""

import json
from pathlib import Path
from typing import Any

from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.system import durable, files

_LOCK_SECONDS = 5 * MINUTE
_PROVIDER_KEYS = ("configured", "source", "sourceAt", "binding", "windows")
_WINDOW_KEYS = ("percent", "resetsAt", "windowMinutes", "state", "error")


def write(path: Path, limits: dict[str, Any], now: float) -> None:
    lock = path.with_name("limits.lock")
    if now - (files.modified_at(str(lock)) or 0) < _LOCK_SECONDS:
        raise Refusal(f"nazar-tray is writing {path}: {lock} is in use. Quit it, or give --write another path.")
    earlier = files.read_object(str(path)) if files.size(str(path)) else {}
    if earlier is None or earlier.get("schemaVersion", 1) != limits["schemaVersion"]:
        raise Refusal(f"{path} is not a limits file of version 1. Move it away, or give --write another path.")
    providers, ours = _object(earlier.get("providers")), limits["providers"]["claude"]
    claude = ours | _object(providers.get("claude"), without=_PROVIDER_KEYS)
    earlier_windows = _object(_object(providers.get("claude")).get("windows"))
    for name, window in claude.get("windows", {}).items():
        window.update(_object(earlier_windows.get(name), without=_WINDOW_KEYS))
    document = earlier | limits | {"providers": providers | {"claude": claude}}
    durable.write(path, json.dumps(document, indent=2).encode() + b"\n")


def _object(value: object, without: tuple[str, ...] = ()) -> dict[str, Any]:
    return {key: member for key, member in value.items() if key not in without} if isinstance(value, dict) else {}
