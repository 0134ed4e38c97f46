"""Sessions as they stand on disk, with all that the views show."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from nazar_statusline.client import profile
from nazar_statusline.client.session_registry import WAITING, WORKING, Activity, Registry
from nazar_statusline.config.load import load
from nazar_statusline.core.figures import Figures, is_recent
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.values import at, text
from nazar_statusline.options.model import Options
from nazar_statusline.sessions.accounts import belongs
from nazar_statusline.sessions.replay import replayed
from nazar_statusline.store import captures, known_accounts, pauses
from nazar_statusline.store.captures import Capture
from nazar_statusline.store.home import Home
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
    paused_until: float | None = None  # by the plugin, for the quota
    is_headless: bool = False

    @property
    def name(self) -> str | None:
        return self.figures.payload.name or self.activity.name

    @property
    def branch(self) -> str | None:
        return self.state.branch or text(at(self.figures.payload.raw, "worktree", "branch"))

    @property
    def compactions(self) -> int | None:
        return self.figures.compactions if self.is_followed else None

    @property
    def is_fresh(self) -> bool:
        return self.figures.is_fresh(self.age)

    @property
    def is_quiet(self) -> bool:
        return not is_recent(self.age, self.options)


class Snapshots:
    """One look at the disk. With `config_dir`, it sees only the sessions of that account."""

    def __init__(self, config_dir: str | None = None) -> None:
        self.home = home = Home()
        self.options = load(home)
        self.now = time.time()
        self.only = profile.config_dir(config_dir) if config_dir else None
        self.config_dirs = known_accounts.config_dirs(home, config_dir)
        self.account_names = known_accounts.names(self.config_dirs, self.options.accounts)
        self.registry = cache(Registry)
        self.logins = cache(lambda account: QuotaJournal(home, account).logins)

    def latest(self, most: int | None = None) -> list[Snapshot]:
        paths = captures.latest_paths(self.home)[:most] if most else captures.paths(self.home)
        return self.of(map(captures.read, paths))

    def find(self, wanted: str | None) -> Snapshot | None:
        """By its id, its name or the start of its id. The id in `CLAUDE_CODE_SESSION_ID` has to match whole."""
        session_id = os.environ.get("CLAUDE_CODE_SESSION_ID") if wanted is None else wanted
        if exact := captures.find(self.home, session_id) if session_id else None:
            return next(iter(self.of([exact])), None)
        if not wanted:
            return None
        known = self.latest()
        found = [one for one in known if (one.name or "").casefold() == wanted.casefold()]
        found = found or [one for one in known if (one.session_id or "").startswith(wanted)]
        if len(found) > 1:
            described = ((text(one.session_id), one.name, one.figures.payload.project) for one in found)
            raise Ambiguous(wanted, ["  ".join(filter(None, parts)) for parts in described])
        return found[0] if found else None

    def of(self, found: Iterable[Capture | None]) -> list[Snapshot]:
        """The latest first. A session that ran both with a status line and without is there once."""
        latest: dict[object, Capture] = {}
        for capture in sorted(filter(None, found), key=lambda capture: -(capture.updated_at or 0)):
            latest.setdefault(capture.session_id or id(capture), capture)
        snapshots = map(self._snapshot, latest.values())
        return [snapshot for snapshot in snapshots if self.only in (None, snapshot.config_dir)]

    def activity(self, session_id: str | None, state: SessionState, config_dir: str | None) -> Activity:
        pids = [process.pid for process in state.processes if process.pid]
        return self.registry(config_dir or profile.config_dir()).activity(session_id, pids)

    def _snapshot(self, capture: Capture) -> Snapshot:
        outcome, is_followed = replayed(self.home, capture, self.options, self.now, self.logins)
        state, figures = outcome.state, outcome.figures(of_latest_process=True)
        keys = (key for key, folder in self.config_dirs.items() if belongs(figures.payload, state.account, folder))
        account = next(keys, "")
        config_dir = self.config_dirs.get(account)
        activity = self.activity(capture.session_id, state, config_dir)
        # The client draws no line while it asks for a permission, so a first turn that waits has had no count.
        path = figures.payload.transcript_path
        is_uncounted = figures.turns.tokens is None and activity.status in (WAITING, WORKING)
        if tokens := tail.last_context(path) if path and is_uncounted else None:
            figures.take_count(tokens)
        return Snapshot(
            capture.session_id,
            figures,
            state,
            capture.age(self.now),
            self.options,
            is_followed,
            activity,
            self.account_names.get(account),
            config_dir,
            pauses.paused_until(self.home, capture.session_id, self.now),
            capture.is_from_plugin and not capture.payload.get("is_interactive"),
        )
