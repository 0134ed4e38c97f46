"""A config dir: one profile of the client, and as a rule one account."""

from __future__ import annotations

from nazar_statusline.core.values import last_part, text
from nazar_statusline.system.calls import WINDOWS, getenv
from nazar_statusline.system.paths import absolute


def config_dir(chosen: str | None = None) -> str:
    return absolute(chosen or getenv("CLAUDE_CONFIG_DIR") or "~/.claude")


def account_key(config_dir: str) -> str:
    """A short name for a config dir that does not give its path away (64-bit FNV-1a)."""
    digest = 0xCBF29CE484222325
    for byte in (config_dir.lower() if WINDOWS else config_dir).encode("utf-8", "surrogatepass"):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"


def account_name(config_dir: str, names: dict[str, str]) -> str:
    """The name from the options, or else the folder's own: `~/.claude-work` is "work", and `~/.claude` "default"."""
    for folder, name in names.items():
        if account_key(absolute(folder)) == account_key(config_dir):
            return name
    own = (text(last_part(config_dir)) or "").lstrip(".")
    return own.removeprefix("claude").lstrip("-_.") or "default"


def dashed(name: str) -> str:
    """The client names a folder with a dash for each UTF-16 unit that is no letter or digit, so an emoji gets two."""
    return "".join(char if char.isascii() and char.isalnum() else "--" if char > "\uffff" else "-" for char in name)
