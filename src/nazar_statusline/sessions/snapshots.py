"""Sessions as they stand on disk, with all that the views show."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from nazar_statusline.client import profile
from nazar_statusline.client.session_registry import WAITING, WORKING, Activity, Registry
from nazar_statusline.config.load import load
from nazar_statusline.core.figures import Figures, is_recent
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota.logins import Login
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.values import at, text
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import uncaptured
from nazar_statusline.sessions.accounts import account_logins, has_transcript_in
from nazar_statusline.sessions.replay import age_of, replayed
from nazar_statusline.store import captures, pauses
from nazar_statusline.store.captures import Capture
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.transcript import tail

_CANDIDATES_LISTED = 10


class Ambiguous(Exception):
    def __init__(self, wanted: str, candidates: list[str]) -> None:
        more = len(candidates) - _CANDIDATES_LISTED
        lines = [*candidates[:_CANDIDATES_LISTED], *([f"and {more} more"] if more > 0 else [])]
        super().__init__(
            f"{len(candidates)} sessions match {wanted!r}. Give one of these ids:\n  " + "\n  ".join(lines)
        )


@dataclass(frozen=True)
class Snapshot:
    session_id: str | None
    figures: Figures
    state: SessionState
    age: float | None
    options: Options
    is_followed: bool = True  # else only another wrapper has captured it
    activity: Activity = field(default_factory=Activity)
    account_name: str | None = None
    config_dir: str | None = None
    pause: pauses.Pause | None = None
    is_headless: bool = False
    is_captured: bool = True  # else it is as its transcript ends

    @property
    def name(self) -> str | None:
        return self.figures.payload.name or self.activity.name

    @property
    def branch(self) -> str | None:
        return self.state.branch or text(at(self.figures.payload.raw, "worktree", "branch"))

    @property
    def compactions(self) -> int | None:
        if not self.is_followed:
            return None
        return self.figures.compactions

    @property
    def is_fresh(self) -> bool:
        return self.is_captured and self.figures.is_fresh(self.age)

    @property
    def is_quiet(self) -> bool:
        return not is_recent(self.age, self.options)


class Snapshots:
    """One look at the disk. With `config_dir`, it sees only the sessions of that account."""

    def __init__(self, config_dir: str | None = None) -> None:
        self.home = home = Home()
        self.options = load(home)
        self.now = time.time()
        self.only_account = None
        if config_dir:
            self.only_account = profile.account_key(profile.config_dir(config_dir))
        self.accounts = Accounts(home, config_dir)
        self.config_dirs = self.accounts.config_dirs
        self.account_names = self.accounts.names(self.options.accounts)
        self.registry = cache(Registry)
        self.logins = cache(self._logins)

    def _logins(self, account: str) -> list[Login]:
        folder = self.config_dirs.get(self.accounts.aliases.get(account, account))
        if folder is None:
            return QuotaJournal(self.home, account).logins
        return account_logins(self.home, folder) or []

    def latest(self, most: int | None = None) -> list[Snapshot]:
        if most:
            paths = captures.latest_paths(self.home)[:most]
        else:
            paths = captures.paths(self.home)
        return self.of(map(captures.read, paths))

    def listed(self, most: int | None = None) -> list[Snapshot]:
        """Return the sessions to show. Until one has been captured, those are the latest that have a transcript."""
        return self.latest(most) or self._uncaptured()

    def find_to_show(self, wanted: str | None) -> Snapshot | None:
        """Find a session as `find` does, or else one that has only a transcript."""
        found = self.find(wanted)
        if found or not wanted:
            return found
        return _chosen(wanted, self._uncaptured(wanted) or self._uncaptured())

    def _uncaptured(self, start_of_id: str = "") -> list[Snapshot]:
        stand_ins = uncaptured.recent(list(self.config_dirs.values()), start_of_id)
        return [replace(snapshot, is_captured=False) for snapshot in self.of(stand_ins)]

    def find(self, wanted: str | None) -> Snapshot | None:
        """Find a session by its id, its name or the start of its id. `CLAUDE_CODE_SESSION_ID` has to match whole."""
        session_id = wanted
        if wanted is None:
            session_id = os.environ.get("CLAUDE_CODE_SESSION_ID")
        exact = captures.find(self.home, session_id) if session_id else None
        if exact:
            return next(iter(self.of([exact])), None)
        if not wanted:
            return None
        return _chosen(wanted, self.latest())

    def of(self, found: Iterable[Capture | None]) -> list[Snapshot]:
        """Return the captures' sessions, the latest first.

        One that ran with a status line and without is there once.
        """
        latest: dict[object, Capture] = {}
        for capture in sorted(filter(None, found), key=lambda capture: -(capture.updated_at or 0)):
            latest.setdefault(capture.session_id or id(capture), capture)
        snapshots = sorted(map(self._snapshot, latest.values()), key=_youngest_first)
        if self.only_account is None:
            return snapshots
        return [snapshot for snapshot in snapshots if snapshot.config_dir == self.config_dirs[self.only_account]]

    def activity(self, session_id: str | None, state: SessionState, config_dir: str | None) -> Activity:
        pids = [process.pid for process in state.processes if process.pid]
        return self.registry(config_dir or profile.config_dir()).activity(session_id, pids)

    def _account_of(self, state: SessionState, payload: Payload) -> str:
        if state.account:
            return self.accounts.aliases.get(state.account, state.account)
        return next((key for key, folder in self.config_dirs.items() if has_transcript_in(payload, folder)), "")

    def _snapshot(self, capture: Capture) -> Snapshot:
        outcome, is_followed = replayed(self.home, capture, self.options, self.now, self.logins)
        state = outcome.state
        figures = outcome.figures(of_latest_process=True)
        account = self._account_of(state, figures.payload)
        config_dir = self.config_dirs.get(account)
        activity = self.activity(capture.session_id, state, config_dir)
        # The client draws no line while it asks for a permission, so a first turn that waits has had no count.
        path = figures.payload.transcript_path
        is_uncounted = figures.turns.tokens is None and activity.status in (WAITING, WORKING)
        tokens = tail.last_context(path) if path and is_uncounted else None
        if tokens:
            figures.take_count(tokens)
        return Snapshot(
            capture.session_id,
            figures,
            state,
            age_of(capture, state, self.now),
            self.options,
            is_followed,
            activity,
            self.account_names.get(account),
            config_dir,
            pauses.pause_of(self.home, capture.session_id, self.now),
            capture.is_from_plugin and not capture.payload.get("is_interactive"),
        )


def _chosen(wanted: str, known: list[Snapshot]) -> Snapshot | None:
    found = [one for one in known if one.session_id == wanted]
    found = found or [one for one in known if (one.name or "").casefold() == wanted.casefold()]
    found = found or [one for one in known if (one.session_id or "").startswith(wanted)]
    if len(found) > 1:
        described = ((text(one.session_id), one.name, one.figures.payload.project) for one in found)
        raise Ambiguous(wanted, ["  ".join(filter(None, parts)) for parts in described])
    return found[0] if found else None


def _youngest_first(snapshot: Snapshot) -> float:
    if snapshot.age is None:
        return float("inf")
    return snapshot.age
