"""The client's own list of tasks: `<config dir>/tasks/<list>/<id>.json`."""

from __future__ import annotations

from nazar_statusline.client.profile import dashed
from nazar_statusline.system import files
from nazar_statusline.system.calls import getenv

_LARGEST_TASK = 256 * 1024
_MOST_TASKS = 200


def listed(config_dir: str, session_id: str | None) -> list[dict[str, object]] | None:
    """Return a session's tasks by their ids, or None if there is no such list, as with clients before 2.1.17."""
    chosen = getenv("CLAUDE_CODE_TASK_LIST_ID") or session_id
    folder = f"{config_dir}/tasks/{_folder_name(chosen or '')}"
    if not chosen or files.size(folder) is None:
        return None
    names = sorted((name for name in files.names(folder) if name.endswith(".json")), key=lambda name: (len(name), name))
    return [task for name in names[-_MOST_TASKS:] if (task := files.read_object(f"{folder}/{name}", _LARGEST_TASK))]


def _folder_name(name: str) -> str:
    return "_".join(map(dashed, name.split("_")))
