"""Where the client keeps its transcripts: `<config dir>/projects/<folder>/<session id>.jsonl`, and subagents' below."""

from __future__ import annotations

from nazar_statusline.client.profile import dashed
from nazar_statusline.core.values import at, text
from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import getenv, os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

SUFFIX = ".jsonl"
_LONGEST_FOLDER_NAME = 200
_PACKAGED_DESKTOP = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
_DEEPEST_TASK = 5


def below(folder: str, on_error: Callable[[OSError], None] | None = None) -> Iterator[str]:
    """Yield every transcript, at any depth. Links are followed, and a folder that several lead to is walked once."""
    waiting = [folder]
    walked = set()
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(folder)
            identity = (status.st_dev, status.st_ino) if status.st_ino else folder
            if identity in walked:
                entries = []
            else:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            walked.add(identity)
        except OSError as error:
            if on_error and isinstance(error, PermissionError):  # a dead link or a plain file hides nothing
                on_error(error)
            continue
        for entry in entries:
            if entry.name.endswith(SUFFIX):
                yield f"{folder}/{entry.name}"
            else:
                waiting.append(f"{folder}/{entry.name}")


def project_roots(config_dir: str) -> list[str]:
    """Return the `projects` folders of an account.

    Claude Desktop's Cowork tasks draw on the user's own quota, so they count for the default config dir.
    """
    is_default = paths.real(config_dir) == paths.real("~/.claude")
    folders = [config_dir]
    if is_default:
        folders += _cowork_config_dirs()
    return [f"{folder}/projects" for folder in folders]


def _cowork_config_dirs() -> list[str]:
    application_data = {
        "~/Library/Application Support",
        "~/.config",
        getenv("XDG_CONFIG_HOME") or "~/.config",
        getenv("APPDATA") or "~/AppData/Roaming",
        f"{getenv('LOCALAPPDATA') or '~/AppData/Local'}/{_PACKAGED_DESKTOP}",
    }
    local_data = paths.absolute(getenv("LOCALAPPDATA") or "~/AppData/Local")
    apps = {f"{place}/{app}" for place in (*application_data, local_data) for app in ("Claude", "Claude-3p")}
    folders = {paths.absolute(f"{app}/local-agent-mode-sessions") for app in apps}
    moved = f"{local_data}/Claude-Data"
    folders.update(f"{moved}/{name}" for name in files.names(moved) if name.startswith("claude_"))
    return [found for folder in sorted(folders) for found in _config_dirs_below(folder, _DEEPEST_TASK)]


def _config_dirs_below(folder: str, depth: int) -> list[str]:
    """Return each task's own config dir. What a task has made lies beside that, and is not searched."""
    names = sorted(files.names(folder))
    if ".claude" in names:
        return [f"{folder}/.claude"]
    return [found for name in names if depth for found in _config_dirs_below(f"{folder}/{name}", depth - 1)]


def noted_agent_type(path: str) -> str | None:
    """Return a subagent's type, from the file that the client writes beside its transcript."""
    return text(at(files.read_object(path.removesuffix(SUFFIX) + ".meta.json"), "agentType"))


def of_subagents(path: str) -> list[str]:
    """Return the transcripts of a session's subagents, given its own. A workflow's agents are among them."""
    return list(below(path.removesuffix(SUFFIX) + "/subagents"))


def is_subagents(path: str) -> bool:
    return path.rpartition("/")[2].startswith("agent-") or "/subagents/" in path.rpartition("/projects/")[2]


def agent_of(path: str) -> str | None:
    if not is_subagents(path):
        return None
    return path.rpartition("/")[2].removeprefix("agent-").removesuffix(SUFFIX)


def of_parent(path: str) -> str:
    """Return the session's transcript for a subagent's. Any other stays as it is."""
    projects, separator, rest = path.rpartition("/projects/")
    session, is_subagents, _ = rest.partition("/subagents/")
    if is_subagents:
        return projects + separator + session + SUFFIX
    return path


def short_name(path: str) -> str:
    """Return a transcript's folder and name, which are the same by whichever link the config dir is reached."""
    return "/".join(path.replace("\\", "/").split("/")[-2:])


def session_id_of(path: str) -> str:
    return of_parent(path.replace("\\", "/")).rpartition("/")[2].removesuffix(SUFFIX)


def of_sessions(config_dir: str, started_in: str | None = None) -> list[str]:
    """Return the transcripts of all sessions, or those of a folder's name: `/w/a-b` and `/w/a_b` share one."""
    folders = [
        f"{root}/{name}"
        for root in project_roots(config_dir)
        for name in files.names(root)
        if started_in is None or name[:_LONGEST_FOLDER_NAME] == folder_name(started_in)
    ]
    found = (f"{folder}/{name}" for folder in folders for name in files.names(folder) if name.endswith(SUFFIX))
    return [path for path in found if not is_subagents(path) and files.regular_size(path)]


def folder_name(project: str) -> str:
    """Return the name of the folder with a project's transcripts. A name that was cut short is followed by a hash."""
    return dashed(project)[:_LONGEST_FOLDER_NAME]
