"""The client's settings files, in the order in which it ranks them."""

from __future__ import annotations

import sys

from nazar_statusline.core.values import at, whole
from nazar_statusline.system import files

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
MANAGED_FOLDER = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
_KINDS = {
    "cleanupPeriodDays": (int, float),
    "disableAllHooks": (bool,),
    "env": (dict,),
    "includeCoAuthoredBy": (bool,),
    "model": (str,),
    "permissions": (dict,),
}


def managed_paths(config_dir: str) -> list[str]:
    """Return the managed settings files, weakest first. The last is the copy of what is set on the server."""
    drop_ins = f"{MANAGED_FOLDER}/managed-settings.d"
    names = sorted(name for name in files.names(drop_ins) if name.endswith(".json") and not name.startswith("."))
    on_this_machine = [f"{MANAGED_FOLDER}/managed-settings.json", *[f"{drop_ins}/{name}" for name in names]]
    return [*on_this_machine, f"{config_dir}/remote-settings.json"]


def paths(config_dir: str, project_dir: str | None, repository_root: str | None) -> list[str]:
    """Return the settings files, weakest first. For a linked worktree, `repository_root` is its main checkout."""
    project = [f"{project_dir}/.claude/{name}" for name in ("settings.json", "settings.local.json") if project_dir]
    if repository_root and repository_root != project_dir:
        project.append(f"{repository_root}/.claude/settings.local.json")
    return [f"{config_dir}/settings.json", *project, *managed_paths(config_dir)]


def merged(config_dir: str, project_dir: str | None, repository_root: str | None) -> dict[str, object]:
    settings: dict[str, object] = {}
    for path in paths(config_dir, project_dir, repository_root):
        document = files.read_object(path)
        if document and not rejected_key(document):
            settings = merge(settings, document)
    return settings


def merge(weaker: dict[str, object], stronger: dict[str, object]) -> dict[str, object]:
    """Merge two settings documents.

    Objects are merged key by key, so a project's `statusLine` keeps the user's `padding`.
    """
    result = weaker | stronger
    for key, value in stronger.items():
        if isinstance(value, dict) and isinstance(earlier := weaker.get(key), dict):
            result[key] = merge(earlier, value)
    return result


def rejected_key(document: dict[str, object]) -> str | None:
    """Return a key whose value makes the client skip the whole file. Only a few of its many keys are known here."""
    for key, kinds in _KINDS.items():
        if key in document and type(document[key]) not in kinds:
            return key
    return None


def padding(settings: dict[str, object]) -> int:
    return whole(at(settings, "statusLine", "padding")) or 0


def plugin_ids(config_dir: str) -> dict[str, bool]:
    """Return our plugin's ids in the user's settings, from whichever marketplace, and whether each is enabled."""
    enabled = at(files.read_object(f"{config_dir}/settings.json"), "enabledPlugins")
    members = enabled.items() if isinstance(enabled, dict) else ()
    return {key: value is True for key, value in members if key.startswith("nazar-statusline@")}
