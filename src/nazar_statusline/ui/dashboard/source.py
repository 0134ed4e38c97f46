"""Where the dashboard gets its figures."""

import time
from dataclasses import dataclass, field
from typing import Protocol

from nazar_statusline.api import Explanation
from nazar_statusline.api.explaining import Explainer
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index, Progress, no_progress
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.turns_taken import Turn
from nazar_statusline.sessions.accounts import account_logins
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, processes
from nazar_statusline.ui import hints

MOST_SESSIONS, MOST_TURNS = 100, 1000
_RENDER_SECONDS = 0.25


@dataclass
class Overview:
    """`shares` holds each session's estimated part of its five-hour window, in percent of that window."""

    snapshots: list[Snapshot]
    quotas: list[tuple[str, list[QuotaWindow]]]
    shares: dict[str | None, float] = field(default_factory=dict)


class Source(Protocol):
    label: str
    why_empty: str

    def version(self) -> object:
        """Something cheap to get, which changes whenever a session renders or changes its status."""

    def overview(self) -> Overview: ...

    def turns_of(self, snapshot: Snapshot) -> list[Turn]: ...

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None: ...


def five_hour_shares(database: Database, snapshots: list[Snapshot]) -> dict[str | None, float]:
    """The window's figure is divided by what each session has spent in it. Use that we cannot see is shared out too."""
    members: dict[tuple[object, ...], list[str | None]] = {}
    windows = {}
    for snapshot in snapshots:
        for window in snapshot.figures.quota:
            if window.name == quota.FIVE_HOUR and window.resets_at:
                key = snapshot.state.account, window.resets_at
                members.setdefault(key, []).append(snapshot.session_id)
                windows[key] = window
    shares: dict[str | None, float] = {}
    for key, window in windows.items():
        spent = turns_taken.spent_since(database, window.ends_by() - (quota.length(window.name) or 0))
        if total := sum(spent.get(session or "", 0) for session in members[key]):
            shares |= {session: window.percent * spent[session] / total for session in members[key] if session in spent}
    return shares


class Disk:
    label = ""

    def __init__(self, home: Home, config_dir: str | None, progress: Progress = no_progress) -> None:
        self.home = home
        self.config_dir = config_dir
        self.why_empty = hints.no_sessions(home)
        self._progress = progress
        self._registries: list[str] = []
        self._explainer: Explainer | None = None
        self._shares: tuple[object, dict[str | None, float]] = None, {}

    def version(self) -> object:
        # Every capture is a rename, which touches the folder. The state follows it, so look once more after that.
        captured_at = max(files.modified_at(folder) or 0 for folder in (self.home.captures, self.home.headless))
        entries = [
            f"{folder}/{name}" for folder in self._registries for name in files.names(folder) if name.endswith(".json")
        ]
        pids = [entry.rpartition("/")[2].removesuffix(".json") for entry in entries]
        living = [pid for pid in pids if pid.isdecimal() and processes.is_running(int(pid))]
        return captured_at, time.time() - captured_at > _RENDER_SECONDS, list(map(files.modified_at, entries)), living

    def overview(self) -> Overview:
        disk = Snapshots(self.config_dir)
        snapshots, quotas = disk.latest(MOST_SESSIONS), []
        self._registries = [f"{folder}/sessions" for folder in disk.config_dirs.values()]
        for key, folder in sorted(disk.config_dirs.items(), key=lambda pair: disk.account_names[pair[0]]):
            known = disk.logins(key) or account_logins(self.home, folder) or [] if disk.only in (None, folder) else []
            running = [windows for login in known if (windows := quota.current(login, disk.now))]
            name = disk.account_names[key]
            quotas += [
                (f"{name}, login {place + 1}" if place else name, windows) for place, windows in enumerate(running)
            ]
        return Overview(snapshots, quotas, self._shares_of(snapshots))

    def _shares_of(self, snapshots: list[Snapshot]) -> dict[str | None, float]:
        basis = [
            (one.session_id, one.state.spent, quota.dump(one.figures.quota)) for one in snapshots if one.figures.quota
        ]
        if basis != self._shares[0]:
            index = Index(self.home, self.config_dir, self._progress)
            is_known = basis and index.options.keeps_history
            self._shares = (
                basis,
                index.ask(lambda database: five_hour_shares(database, snapshots), False) if is_known else {},
            )
            self._progress = no_progress  # only the first reading is long, and later the screen is the dashboard's
        return self._shares[1]

    def turns_of(self, snapshot: Snapshot) -> list[Turn]:
        index, session = Index(self.home, self.config_dir), snapshot.session_id or ""
        if not index.options.keeps_history:
            return []
        return index.ask(
            lambda database: turns_taken.latest_turns(database, session, MOST_TURNS), with_transcripts=False
        )

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None:
        path = snapshot.figures.payload.transcript_path
        if not path or not (size := files.regular_size(path)):
            return None
        if self._explainer is None or self._explainer.path != path or self._explainer.offset > size:
            self._explainer = Explainer(path)
        return self._explainer.explanation()
