"""The client's settings files, in the order in which it ranks them."""

from __future__ import annotations

import sys

from nazar_statusline.core.values import at, whole
from nazar_statusline.system import files

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
MANAGED_FOLDER = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")


def managed_paths() -> list[str]:
    drop_ins = f"{MANAGED_FOLDER}/managed-settings.d"
    names = sorted(name for name in files.names(drop_ins) if name.endswith(".json") and not name.startswith("."))
    return [f"{MANAGED_FOLDER}/managed-settings.json", *[f"{drop_ins}/{name}" for name in names]]


def paths(config_dir: str, project_dir: str | None) -> list[str]:
    """From the weakest to the strongest."""
    project = [f"{project_dir}/.claude/{name}" for name in ("settings.json", "settings.local.json") if project_dir]
    return [f"{config_dir}/settings.json", *project, *managed_paths()]


def merged(config_dir: str, project_dir: str | None) -> dict[str, object]:
    settings: dict[str, object] = {}
    for path in paths(config_dir, project_dir):
        settings.update(files.read_object(path) or {})
    return settings


def padding(settings: dict[str, object]) -> int:
    return whole(at(settings, "statusLine", "padding")) or 0
