"""Where our files live."""

from __future__ import annotations

from nazar_statusline.client.profile import account_key
from nazar_statusline.system.calls import getenv
from nazar_statusline.system.paths import absolute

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


def session_file(session_id: str | None, suffix: str = ".json") -> str:
    if not session_id or len(session_id) > 128 or session_id[0] == "." or not _SAFE_CHARACTERS.issuperset(session_id):
        return "unknown" + suffix
    stem = session_id.lower().partition(".")[0]
    if stem in _DEVICES or (len(stem) == 4 and stem[:3] in _NUMBERED_DEVICES and stem[3].isdigit()):
        return "unknown" + suffix
    return session_id + ("-session" if session_id.lower() == "chain" else "") + suffix
