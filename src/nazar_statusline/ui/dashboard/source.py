"""Where the dashboard gets its figures."""

import threading
import time
from dataclasses import dataclass, field
from typing import Protocol

from nazar_statusline.api import Explanation
from nazar_statusline.config.load import load
from nazar_statusline.core import quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.work_days import EVERY_DAY
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.explain.explainer import Explainer
from nazar_statusline.history.database import Database
from nazar_statusline.history.index import Index
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_use import QuotaUse, use_of
from nazar_statusline.history.queries.quota_windows import windows_in
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.ledger.rows import Turn
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, processes
from nazar_statusline.ui import hints

MOST_SESSIONS = 100
MOST_TURNS = 1000
_RENDER_SECONDS = _USUAL_INDEX_SECONDS = 0.25
_SHARE_OF_A_CORE = 0.02
_LONGEST_REST = 30


@dataclass
class Overview:
    """What the dashboard shows. `index_version` rises each time that the index was read, and is 0 before."""

    snapshots: list[Snapshot]
    quotas: list[tuple[str, list[QuotaWindow]]]
    uses: list[QuotaUse] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    index_version: int = 0
    work_days: list[str] = field(default_factory=EVERY_DAY.copy)

    def points_of(self, session: str | None) -> float | None:
        """Return the session's estimated part of its five-hour window, in percent of that window."""
        return next((use.points_of(session) for use in self.uses if session and session in use.facts), None)


class Source(Protocol):
    label: str
    why_empty: str

    def version(self) -> object:
        """Return something cheap to get, which changes whenever a session renders or changes its status."""

    def overview(self) -> Overview: ...

    def turns_of(self, snapshot: Snapshot) -> list[Turn]: ...

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None: ...


def five_hour_use(database: Database, snapshots: list[Snapshot]) -> list[QuotaUse]:
    """Return what `explain --quota` has for each five-hour window that one of the sessions draws on."""
    windows = {
        (snapshot.state.account, window.resets_at): window
        for snapshot in snapshots
        for window in snapshot.figures.quota
        if window.name == quota.FIVE_HOUR and window.resets_at
    }
    found = []
    for (account, _), window in windows.items():
        running = windows_in(database, Scope(window.ends_by() - 1, window.ends_by(), account), window.name, [window])
        found += [use_of(database, one) for one in running if quota.same_reset(one.end, window.ends_by())]
    return found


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
        self._from_the_index: tuple[list[QuotaUse], list[str], int] = [], [], 0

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
        snapshots = disk.listed(MOST_SESSIONS)
        quotas = []
        self._registries = [f"{folder}/sessions" for folder in disk.config_dirs.values()]
        for key in sorted(disk.config_dirs, key=disk.account_names.__getitem__):
            known = disk.logins(key) if disk.only_account in (None, key) else []
            running = [windows for login in known if (windows := quota.current(login, disk.now))]
            name = disk.account_names[key]
            for number, windows in enumerate(running, 1):
                label = name if number == 1 else f"{name}, login {number}"
                quotas.append((label, windows))
        self._index_if_due(snapshots)
        return Overview(snapshots, quotas, *self._from_the_index, work_days=load(self.home).work_days)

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
        index = Index(self.home, self.config_dir)
        started = time.thread_time()
        uses = []
        try:
            if index.options.history_days != 0:
                uses = index.answer(lambda database: five_hour_use(database, snapshots))
        except Refusal as refusal:
            index.problems.append(str(refusal))
        if (taken := time.thread_time() - started) > _USUAL_INDEX_SECONDS:  # else the dashboard's own rest covers it
            self._rests_until = time.monotonic() + min(_LONGEST_REST, taken / _SHARE_OF_A_CORE)
        self._from_the_index = uses, index.problems, self._from_the_index[2] + 1

    def turns_of(self, snapshot: Snapshot) -> list[Turn]:
        index = Index(self.home, self.config_dir)
        session = snapshot.session_id or ""
        return (
            index.answer_without_reading(lambda database: turns_taken.latest_turns(database, session, MOST_TURNS)) or []
        )

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None:
        path = snapshot.figures.payload.transcript_path
        if not path or not files.regular_size(path):
            return None
        if self._explainer is None or self._explainer.path != path:
            self._explainer = Explainer(path)
        try:
            return self._explainer.explanation()
        except OSError:
            return None  # the index names the file
