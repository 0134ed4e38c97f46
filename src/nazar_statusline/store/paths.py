"""Where everything lives. Paths are strings with forward slashes, which Windows takes too."""

from __future__ import annotations

from nazar_statusline.store.system import WINDOWS, getenv, os

_SAFE_CHARACTERS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-")
_DEVICES = ("con", "prn", "aux", "nul")
_NUMBERED_DEVICES = ("com", "lpt")


class Home:
    """The folder `~/.nazar`. `NAZAR_HOME` moves it; a launcher passes the one it was installed in."""

    def __init__(self, installed_in: str | None = None) -> None:
        self.root = root = absolute(getenv("NAZAR_HOME") or installed_in or "~/.nazar")
        self.options = f"{root}/statusline.toml"
        self.captures = f"{root}/statusline"
        self.first_record = f"{root}/statusline/chain.json"
        self.installs = f"{root}/installs"
        self.launchers = f"{root}/bin"
        self.cache = f"{root}/cache"
        self.sessions = f"{root}/state/sessions"
        self.accounts = f"{root}/state/accounts"
        self.guards = f"{root}/state/guards"
        self.history = f"{root}/history"
        self.error_log = f"{root}/logs/errors.log"

    def further_record(self, config_dir: str) -> str:
        return f"{self.installs}/chain-{account_key(config_dir)}.json"


def config_dir(chosen: str | None = None) -> str:
    return absolute(chosen or getenv("CLAUDE_CONFIG_DIR") or "~/.claude")


def account_key(config_dir: str) -> str:
    """A short name for a config dir that does not give its path away (64-bit FNV-1a)."""
    digest = 0xCBF29CE484222325
    for byte in (config_dir.lower() if WINDOWS else config_dir).encode("utf-8", "surrogatepass"):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return f"{digest:016x}"


def session_file(session_id: str | None, suffix: str = ".json") -> str:
    if not session_id or len(session_id) > 128 or session_id[0] == "." or not _SAFE_CHARACTERS.issuperset(session_id):
        return "unknown" + suffix
    stem = session_id.lower().partition(".")[0]
    if stem in _DEVICES or (len(stem) == 4 and stem[:3] in _NUMBERED_DEVICES and stem[3].isdigit()):
        return "unknown" + suffix
    return session_id + ("-session" if session_id.lower() == "chain" else "") + suffix


def absolute(path: str) -> str:
    """One spelling for a path: `~` expanded, and no `.`, `..`, doubled or final slash."""
    if WINDOWS:
        return os.path.abspath(os.path.expanduser(path)).replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        path = _user_home() + path[1:]
    parts: list[str] = []
    for part in (path if path.startswith("/") else f"{os.getcwd()}/{path}").split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def _user_home() -> str:
    if home := getenv("HOME"):
        return home
    from os.path import expanduser

    return expanduser("~")
