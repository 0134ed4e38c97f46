"""One session's readings."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nazar_statusline.api import snapshots
from nazar_statusline.api.naming import json_members
from nazar_statusline.api.snapshots import Snapshot
from nazar_statusline.options.load import load
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home

ConfigDir = str | os.PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class Session:
    """Unknown is None. Act on the figures only while `fresh` is true."""

    schema_version: int = 1
    session_id: str | None = None
    model: str | None = None
    tokens: int | None = None
    window_size: int | None = None
    effective_window: int | None = None
    context_pct: float | None = None
    turn_delta: int | None = None
    tokens_left: int | None = None
    turns_left: int | None = None
    compactions: int | None = None
    cost_usd: float | None = None
    age_seconds: float | None = None
    fresh: bool = False
    payload: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """What `session --json` prints."""
        return json_members(self)


def session_of(snapshot: Snapshot) -> Session:
    figures, reading = snapshot.figures, snapshot.figures.reading
    return Session(
        session_id=snapshot.session_id,
        model=reading.model,
        tokens=figures.tokens,
        window_size=reading.size,
        effective_window=figures.window,
        context_pct=None if figures.percent is None else round(figures.percent, 6),
        turn_delta=figures.delta,
        tokens_left=figures.tokens_left,
        turns_left=figures.turns_left,
        compactions=figures.turns.compactions if snapshot.state.first_seen_at else None,
        cost_usd=reading.cost,
        age_seconds=None if snapshot.age is None else round(snapshot.age, 1),
        fresh=snapshot.is_fresh,
        payload=reading.payload,
    )


def read_session(session_id: str | None = None, *, config_dir: ConfigDir = None) -> Session | None:
    """The session with this id, or with `CLAUDE_CODE_SESSION_ID`. None if it is unknown: never another session."""
    snapshot = find_snapshot(session_id, config_dir)
    return session_of(snapshot) if snapshot else None


def read_sessions(*, config_dir: ConfigDir = None) -> list[Session]:
    """Every captured session, the latest first. With `config_dir`, only those of that account."""
    return [session_of(snapshot) for snapshot in all_snapshots(config_dir)]


def find_snapshot(session_id: str | None, config_dir: ConfigDir) -> Snapshot | None:
    home, session_id = Home(), os.environ.get("CLAUDE_CODE_SESSION_ID") if session_id is None else session_id
    found = [captures.find(home, session_id)] if session_id else []
    return next(iter(snapshots.of(home, found, load(home), time.time(), spelled(config_dir))), None)


def all_snapshots(config_dir: ConfigDir) -> list[Snapshot]:
    home = Home()
    return snapshots.of(home, map(captures.read, captures.paths(home)), load(home), time.time(), spelled(config_dir))


def spelled(config_dir: ConfigDir) -> str | None:
    return None if config_dir is None else os.fspath(config_dir)
