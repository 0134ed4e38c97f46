"""Fails any test that would reach the real home, whether by itself or through a process that it starts."""

import os
from pathlib import Path

# Parallel workers inherit the scratch home, so the real one is handed down to them.
REAL_HOME = os.environ.setdefault("TESTS_REAL_HOME", str(Path.home()))
_GUARDED = tuple(os.path.join(REAL_HOME, name) + os.sep for name in (".claude", ".claude.json", ".nazar"))
_INHERITED = ("CLAUDE", "ANTHROPIC_", "NAZAR_", "CCT_", "CTX_", "DISABLE_", "NO_COLOR", "COLUMNS", "XDG_")
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename"}


class ReachedRealHome(BaseException):
    """No `except Exception` in the product can swallow it."""


def move_home(environment, scratch):
    for name in [name for name in environment if name.startswith(_INHERITED)]:
        del environment[name]
    environment.update(HOME=scratch, USERPROFILE=scratch)


def audit(event, arguments):
    if event in _FILE_EVENTS and isinstance(arguments[0], str | bytes | os.PathLike):
        _check(os.fsdecode(arguments[0]))
    elif event == "subprocess.Popen":
        environment = os.environ if arguments[3] is None else arguments[3]
        _check(os.path.join(environment.get("HOME", REAL_HOME), ".claude"))
        for name in ("CLAUDE_CONFIG_DIR", "NAZAR_HOME"):
            _check(environment.get(name, ""))


def _check(path):
    if (path + os.sep).startswith(_GUARDED):
        raise ReachedRealHome(path)
