"""Which status line the user had before ours."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, string
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import getenv

LOOP_MARKER = "NAZAR_CHAINED"


def previous_command(home: Home, record_path: str | None) -> str | None:
    """`CCT_WRAP`, else the record's. A launcher names its record; the bare command has to look for it."""
    return _command(getenv("CCT_WRAP")) or command_of(files.read_object(record_path) if record_path else _record(home))


def command_of(record: object) -> str | None:
    return _command(string(at(record, "previous", "command")))


def _command(text: str | None) -> str | None:
    return text if text and text.strip() else None


def _record(home: Home) -> dict[str, object] | None:
    config_dir = profile.config_dir()
    if further := files.read_object(home.further_record(config_dir)):
        return further
    first = files.read_object(home.first_record)
    settings_path = string(at(first, "settingsPath"))
    if settings_path and getenv("CLAUDE_CONFIG_DIR") and paths.parent(paths.absolute(settings_path)) != config_dir:
        return None
    return first
