"""The client's settings that `savings` advises on: what they are now, and what would keep a change from working."""

import os
import shlex

from nazar_statusline.client import profile, settings
from nazar_statusline.client.layers import Layers
from nazar_statusline.core.context.policy import USUAL_RESERVE, is_on, policy_of
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.values import at, string
from nazar_statusline.savings.options import COMPACT_EARLIER, SUBAGENT_MODEL, Setup
from nazar_statusline.sessions.accounts import has_transcript_in
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, paths
from nazar_statusline.transcript import paths as transcript_paths
from nazar_statusline.transcript import tail
from nazar_statusline.workspace.repository import repository_of

WINDOW_KEY = "autoCompactWindow"
WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
# The first alone moves only general-purpose agents.
SUBAGENT_VARIABLES = {"CLAUDE_CODE_SUBAGENT_MODEL": "haiku", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}


_TURN_COMPACTION_OFF = "DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"
_SESSIONS_CONSULTED = 30


def current_setup(config_dir: str, has_cold_check: bool) -> Setup:
    merged = settings.merged(config_dir, None, None)

    def variable(name: str) -> str | None:
        return string(at(merged, "env", name)) or os.environ.get(name)

    by_model = merged.get("modelSettings")
    models = [None, *(by_model if isinstance(by_model, dict) else ())]
    windows = [policy_of(merged, variable, model).window for model in models]
    compacts_at = None
    if all(windows):
        compacts_at = max(filter(None, windows)) - USUAL_RESERVE
    model, is_forced = map(variable, SUBAGENT_VARIABLES)
    obstacles = ((name, obstacle(name, config_dir, None)) for name in (COMPACT_EARLIER, SUBAGENT_MODEL))
    return Setup(
        compacts_at,
        has_cold_check,
        has_small_subagents="haiku" in (model or "") and is_on(is_forced),
        obstacles=tuple((name, why) for name, why in obstacles if why),
        flags="" if config_dir == profile.config_dir() else f" --config-dir {shlex.quote(config_dir)}",
    )


def obstacle(name: str, config_dir: str, project_dir: str | None) -> str | None:
    """Return what would outrank this change in a project, or make it useless, and how to mend that."""
    repository = repository_of(project_dir)
    layers = Layers(config_dir, project_dir, repository.main_root() if repository else None)
    own = f"{config_dir}/settings.json"
    if name not in (COMPACT_EARLIER, SUBAGENT_MODEL):
        return None
    if key := layers.skipped.get(own):
        return f'Claude Code skips all of {own}, as the value of "{key}" is of the wrong type. Mend that.'
    if name == SUBAGENT_MODEL:
        return _against_small_subagents(layers, own)
    return _against_an_earlier_point(layers, own)


def _against_small_subagents(layers: Layers, own: str) -> str | None:
    for variable, wanted in SUBAGENT_VARIABLES.items():
        path, value = layers.deciding("env", variable)
        chosen = str(os.environ.get(variable) or wanted) if value is None else str(value)
        is_as_wanted = is_on(chosen) if is_on(wanted) else wanted in chosen.lower()
        if not is_as_wanted and not (path and paths.real(path) == paths.real(own)):
            fix = layers.fix(path, variable) if path else "Unset it."
            return f"{variable} in {path or 'this environment'} would outrank yours. {fix}"
    return None


def _against_an_earlier_point(layers: Layers, own: str) -> str | None:
    path, value = layers.deciding("autoCompactEnabled")
    if value is False:
        return f"autoCompactEnabled is false in {path}, so nothing is compacted. {layers.fix(path, 'it')}"
    for variable in (*_TURN_COMPACTION_OFF, WINDOW_VARIABLE):
        path, value = layers.deciding("env", variable)
        chosen = os.environ.get(variable) if value is None else str(value)
        if chosen and (variable == WINDOW_VARIABLE or is_on(chosen)):
            fix = layers.fix(path, "it") if path else "Unset it."
            return f"{variable} is set in {path or 'this environment'}, and would outrank {WINDOW_KEY}. {fix}"
    for path, document in layers.documents.items():
        by_model = document.get("modelSettings")
        holders = [document, *(by_model.values() if isinstance(by_model, dict) else ())]
        if paths.real(path) != paths.real(own) and any(at(holder, WINDOW_KEY) is not None for holder in holders):
            return f"{WINDOW_KEY} in {path} would outrank yours. {layers.fix(path, 'it')}"
    return None


def recent_projects(home: Home, config_dir: str) -> list[str]:
    """Return the folders of the latest sessions that are still there."""
    captured = filter(None, map(captures.read, captures.latest_paths(home)[:_SESSIONS_CONSULTED]))
    payloads = (Payload(capture.payload) for capture in captured)
    folders = [one.project_dir for one in payloads if not one.transcript_path or has_transcript_in(one, config_dir)]
    transcripts = [path for root in transcript_paths.project_roots(config_dir) for path in transcript_paths.below(root)]
    transcripts.sort(key=lambda path: files.modified_at(path) or 0)
    folders += map(tail.last_folder, transcripts[-_SESSIONS_CONSULTED:])
    return [folder for folder in dict.fromkeys(folders) if folder and os.path.isdir(folder)]
