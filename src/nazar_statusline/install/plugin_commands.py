"""Adding the plugin to a config dir and taking it out, through the client's own `claude plugin` commands."""

import os
import shlex
import subprocess

from nazar_statusline.client import profile, settings
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at
from nazar_statusline.install.plugin_folder import MARKETPLACE, NAME
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import WINDOWS

Command = list[str]
_TIMEOUT_SECONDS = 120
_OURS = f"{NAME}@{MARKETPLACE}"


def to_install(home: Home, config_dir: str) -> list[Command]:
    present = settings.plugin_ids(config_dir)
    if present and _OURS not in present:  # it came from the repository, and two copies would report everything twice
        return [["enable", key] for key, is_enabled in list(present.items())[:1] if not is_enabled]
    if not present:
        return [["marketplace", "add", home.plugin], ["install", _OURS]]
    return [["marketplace", "add", home.plugin], ["install", _OURS], ["update", _OURS]]


def to_uninstall(config_dir: str) -> list[Command]:
    has_marketplace = at(files.read_object(f"{config_dir}/settings.json"), "extraKnownMarketplaces", MARKETPLACE)
    commands = [["uninstall", key] for key in settings.plugin_ids(config_dir)]
    return commands + ([["marketplace", "remove", MARKETPLACE]] if has_marketplace else [])


def client_program() -> str | None:
    if WINDOWS:
        return paths.find_program("claude.exe") or paths.find_program("claude.cmd")
    return paths.find_program("claude")


def as_typed(commands: list[Command], config_dir: str) -> list[str]:
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in _variables(config_dir).items())
    return [prefix + shlex.join(["claude", "plugin", *command]) for command in commands]


def run(program: str, commands: list[Command], config_dir: str) -> None:
    for command in commands:
        (typed,) = as_typed([command], config_dir)
        try:
            result = subprocess.run(
                [program, "plugin", *command],
                env=os.environ | _variables(config_dir),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Refusal(f"`{typed}` had not finished after {_TIMEOUT_SECONDS} s. Run it yourself.") from None
        if result.returncode:
            said = (result.stderr or result.stdout).decode(errors="replace").strip()
            raise Refusal(f"`{typed}` failed: {said}")


def _variables(config_dir: str) -> dict[str, str]:
    """Return the variables that point the client at a config dir.

    Naming the usual folder is not the same as naming none: the client then keeps its own state elsewhere.
    """
    is_usual = config_dir == profile.config_dir() and "CLAUDE_CONFIG_DIR" not in os.environ
    if is_usual:
        return {}
    return {"CLAUDE_CONFIG_DIR": config_dir}
