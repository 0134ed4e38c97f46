"""Where our files live."""

from __future__ import annotations

from nazar_statusline.system import files
from nazar_statusline.system.calls import getenv
from nazar_statusline.system.paths import absolute

_SAFE_CHARACTERS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-")
_DEVICES = ("con", "prn", "aux", "nul")
_NUMBERED_DEVICES = ("com", "lpt")


class Home:
    """The folder `~/.nazar`. `NAZAR_HOME` moves it; a launcher passes the one it was installed in."""

    def __init__(self, installed_in: str | None = None, is_movable: bool = True) -> None:
        self.root = root = absolute((is_movable and getenv("NAZAR_HOME")) or installed_in or "~/.nazar")
        self.options = f"{root}/statusline.toml"
        self.captures = f"{root}/statusline"
        self.first_record = f"{root}/statusline/chain.json"
        self.installs = f"{root}/installs"
        self.launchers = f"{root}/bin"
        self.cache = f"{root}/cache"
        self.state = f"{root}/state"
        self.sessions = f"{root}/state/sessions"
        self.accounts = f"{root}/state/accounts"
        self.guards = f"{root}/state/guards"
        self.pauses = f"{root}/state/pauses"
        self.confirmed = f"{root}/state/confirmed"
        self.headless = f"{root}/state/headless"
        self.last_good_options = f"{root}/state/last-good-options.json"
        self.last_sweep = f"{root}/state/sweep.json"
        self.last_sync = f"{root}/state/sync.json"
        self.next_catch_up = f"{root}/state/catch-up.json"
        self.results = f"{root}/cache/results"
        self.index = f"{root}/index/history.sqlite"
        self.indexed_today = f"{root}/cache/today.json"
        self.plugin = f"{root}/plugin"
        self.history = f"{root}/history"
        self.archive = f"{root}/history/ledger"
        self.machine = f"{root}/state/machine.json"
        self.error_log = f"{root}/logs/errors.log"
        self.crash_log = f"{root}/logs/last-crash.log"

    def plan_of(self, account: str) -> str:
        return f"{self.accounts}/{account}.plan.json"

    def further_records(self) -> list[str]:
        """Return the install records of all config dirs but the first."""
        names = sorted(name for name in files.names(self.installs) if name.startswith("chain-"))
        return [f"{self.installs}/{name}" for name in names if name.endswith(".json")]


def session_file(session_id: str | None, suffix: str = ".json") -> str:
    if not session_id or len(session_id) > 128 or session_id[0] == "." or not _SAFE_CHARACTERS.issuperset(session_id):
        return "unknown" + suffix
    stem = session_id.lower().partition(".")[0]
    if stem in _DEVICES or (len(stem) == 4 and stem[:3] in _NUMBERED_DEVICES and stem[3].isdigit()):
        return "unknown" + suffix
    return session_id + ("-session" if session_id.lower() == "chain" else "") + suffix
