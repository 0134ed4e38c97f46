"""Where the dashboard gets its figures."""

import threading
import time
from dataclasses import dataclass, field
from typing import Protocol

from nazar_statusline.api import Explanation
from nazar_statusline.api.contexts import Explainer
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_use import use_of
from nazar_statusline.history.queries.quota_windows import window_at
from nazar_statusline.history.queries.turns_taken import Turn
from nazar_statusline.sessions.accounts import account_logins
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, processes
from nazar_statusline.transcript import fast
from nazar_statusline.ui import hints

MOST_SESSIONS, MOST_TURNS = 100, 1000
_RENDER_SECONDS = _USUAL_INDEX_SECONDS = 0.25
_SHARE_OF_A_CORE, _LONGEST_REST = 0.02, 30


@dataclass
class Overview:
    """`shares` holds each session's estimated part of its five-hour window, in percent of that window."""

    snapshots: list[Snapshot]
    quotas: list[tuple[str, list[QuotaWindow]]]
    shares: dict[str | None, float] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    index_version: int = 0


class Source(Protocol):
    label: str
    why_empty: str

    def version(self) -> object:
        """Something cheap to get, which changes whenever a session renders or changes its status."""

    def overview(self) -> Overview: ...

    def turns_of(self, snapshot: Snapshot) -> list[Turn]: ...

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None: ...


def five_hour_shares(database: Database, snapshots: list[Snapshot]) -> dict[str | None, float]:
    """The same figures as `explain --quota`, in points of each session's window."""
    windows = {
        (snapshot.state.account, window.resets_at): window
        for snapshot in snapshots
        for window in snapshot.figures.quota
        if window.name == quota.FIVE_HOUR and window.resets_at
    }
    shares: dict[str | None, float] = {}
    for (account, _), window in windows.items():
        if account and (past := window_at(database, account, window.name, window.ends_by() - 1, [window])):
            use = use_of(database, account, window.name, past)
            shares |= {session: use.points_of(session) for session in use.facts}
    return shares


class Disk:
    """The index is brought up to date in the background, so that a long read or a lock never holds the screen."""

    label = ""

    def __init__(self, home: Home, config_dir: str | None) -> None:
        self.home = home
        self.config_dir = config_dir
        self.why_empty = hints.no_sessions(home)
        self._registries: list[str] = []
        self._explainer: Explainer | None = None
        self._indexer: threading.Thread | None = None
        self._indexed_for: object = None
        self._rests_until = 0.0
        self._from_the_index: tuple[dict[str | None, float], list[str], int] = {}, [], 0

    def version(self) -> object:
        # Every capture is a rename, which touches the folder. The state follows it, so look once more after that.
        captured_at = max(files.modified_at(folder) or 0 for folder in (self.home.captures, self.home.headless))
        entries = [
            f"{folder}/{name}" for folder in self._registries for name in files.names(folder) if name.endswith(".json")
        ]
        pids = [entry.rpartition("/")[2].removesuffix(".json") for entry in entries]
        living = [pid for pid in pids if pid.isdecimal() and processes.is_running(int(pid))]
        has_settled = time.time() - captured_at > _RENDER_SECONDS
        return captured_at, has_settled, list(map(files.modified_at, entries)), living, self._is_indexer_free()

    def wait_for_the_index(self, seconds: float) -> None:
        if self._indexer:
            self._indexer.join(seconds)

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
        self._index_if_due(snapshots)
        return Overview(snapshots, quotas, *self._from_the_index)

    def _is_indexer_free(self) -> tuple[bool, bool]:
        return not (self._indexer and self._indexer.is_alive()), time.monotonic() >= self._rests_until

    def _index_if_due(self, snapshots: list[Snapshot]) -> None:
        basis = [
            (one.session_id, one.state.spent, one.figures.tokens, quota.dump(one.figures.quota)) for one in snapshots
        ]
        if basis != self._indexed_for and all(self._is_indexer_free()):
            self._indexed_for = basis
            self._indexer = threading.Thread(target=self._index, args=(snapshots,), daemon=True)
            self._indexer.start()
            self.wait_for_the_index(_USUAL_INDEX_SECONDS)

    def _index(self, snapshots: list[Snapshot]) -> None:
        index, started, shares = Index(self.home, self.config_dir), time.thread_time(), {}
        try:
            if index.options.history_days:
                shares = index.ask(lambda database: five_hour_shares(database, snapshots))
        except Refusal as refusal:
            index.problems.append(str(refusal))
        if (taken := time.thread_time() - started) > _USUAL_INDEX_SECONDS:  # else the dashboard's own rest covers it
            self._rests_until = time.monotonic() + min(_LONGEST_REST, taken / _SHARE_OF_A_CORE)
        self._from_the_index = shares, index.problems, self._from_the_index[2] + 1

    def turns_of(self, snapshot: Snapshot) -> list[Turn]:
        index, session = Index(self.home, self.config_dir), snapshot.session_id or ""
        return index.glance(lambda database: turns_taken.latest_turns(database, session, MOST_TURNS)) or []

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None:
        path = snapshot.figures.payload.transcript_path
        if not path or not files.regular_size(path):
            return None
        if self._explainer is None or self._explainer.path != path:
            self._explainer = Explainer(path, fast.parse_line)
        try:
            return self._explainer.explanation()
        except OSError:
            return None  # the index names the file
