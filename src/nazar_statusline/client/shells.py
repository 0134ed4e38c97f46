"""The shell in which the client runs a command."""

from __future__ import annotations

from nazar_statusline.core.context.policy import is_on
from nazar_statusline.core.values import last_part
from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import WINDOWS, getenv

_BASH_NAMES = ("bash", "sh", "bash.exe", "sh.exe")


def arguments() -> list[str]:
    """Return the command line with which the client runs a command, less the command."""
    if not WINDOWS:
        return ["/bin/sh", "-c"]
    if bash := git_bash():
        return [bash, "-c"]
    built_in = (getenv("SYSTEMROOT") or "C:/Windows") + "/System32/WindowsPowerShell/v1.0/powershell.exe"
    powershell = paths.find_program("pwsh.exe") or built_in
    if is_on(getenv("CLAUDE_CODE_POWERSHELL_RESPECT_EXECUTION_POLICY")):
        policy = []
    else:
        policy = ["-ExecutionPolicy", "Bypass"]
    return [powershell, "-NoProfile", "-NonInteractive", *policy, "-Command"]


def git_bash() -> str | None:
    """Return where the client looks on Windows: its variable, the usual folders, then beside `git`."""
    chosen = getenv("CLAUDE_CODE_GIT_BASH_PATH") or ""
    if last_part(chosen).lower() in _BASH_NAMES:
        candidates = [chosen]
    else:
        candidates = []
    candidates += [f"C:/{folder}/Git/bin/bash.exe" for folder in ("Program Files", "Program Files (x86)")]
    if git := paths.find_program("git.exe"):
        candidates.append(paths.absolute(f"{git}/../../bin/bash.exe"))
    return next((path for path in candidates if files.regular_size(path) is not None), None)
