"""A config dir: one profile of the client, and as a rule one account."""

from __future__ import annotations

from nazar_statusline.core.values import last_part, text
from nazar_statusline.system.calls import WINDOWS, getenv
from nazar_statusline.system.paths import absolute, real


def config_dir(chosen: str | None = None) -> str:
    return absolute(chosen or getenv("CLAUDE_CONFIG_DIR") or "~/.claude")


def account_key(config_dir: str) -> str:
    """Return a short name for a config dir, which is the same by whichever link it is reached."""
    return path_key(real(config_dir))


def path_key(path: str) -> str:
    """Return a short name for a path that does not give it away (64-bit FNV-1a)."""
    digest = 0xCBF29CE484222325
    for byte in (path.lower() if WINDOWS else path).encode("utf-8", "surrogatepass"):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"


def account_name(config_dir: str, names: dict[str, str]) -> str:
    """Return the name in the options, or the folder's: `~/.claude-work` is "work", and `~/.claude` "default"."""
    for folder, name in names.items():
        if account_key(absolute(folder)) == account_key(config_dir):
            return name
    own = (text(last_part(config_dir)) or "").lstrip(".")
    return own.removeprefix("claude").lstrip("-_.") or "default"


def dashed(name: str) -> str:
    """Return a folder's name as the client spells it: a dash for each UTF-16 unit that is no letter or digit."""
    spelled = ""
    for char in name:
        if char.isascii() and char.isalnum():
            spelled += char
        elif char > "\uffff":
            spelled += "--"
        else:
            spelled += "-"
    return spelled
