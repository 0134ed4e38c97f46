"""Getting to a session."""

import os
import shlex
import subprocess

from nazar_statusline.client import profile
from nazar_statusline.client.session_registry import Activity
from nazar_statusline.core.values import clean
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.system import paths

NOBODY_WAITS = "No session is waiting for you."
_TMUX_SECONDS = 3


def resume_command(snapshot: Snapshot) -> str:
    folder = snapshot.figures.payload.project_dir
    config_dir = snapshot.config_dir
    go_there = f"cd {shlex.quote(folder)} && " if folder else ""
    is_usual = config_dir in (None, profile.config_dir("~/.claude"))
    if is_usual:
        account = ""
    else:
        account = f"CLAUDE_CONFIG_DIR={shlex.quote(config_dir or '')} "
    return clean(f"{go_there}{account}claude --resume {shlex.quote(snapshot.session_id or '')}")


def jump_to_pane(activity: Activity) -> str | None:
    """Go to a session's tmux pane. Returns why that could not be done, or None."""
    pane = activity.tmux_pane
    tmux = paths.find_program("tmux")
    if not pane:
        return "This session is not running in a tmux pane."
    if not tmux or "TMUX" not in os.environ:
        return f"Run this inside tmux to jump, or: tmux attach -t {pane}"
    for command in ("select-window", "select-pane", "switch-client"):
        try:
            result = subprocess.run([tmux, command, "-t", pane], capture_output=True, timeout=_TMUX_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"tmux did not answer: {error}"
        if result.returncode and command != "switch-client":  # with no client attached there is none to switch
            return f"tmux: {clean(result.stderr.decode(errors='replace'))}"
    return None
