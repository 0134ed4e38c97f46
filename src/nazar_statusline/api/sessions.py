"""One session's readings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nazar_statusline.sessions.snapshots import Ambiguous, Snapshot, Snapshots
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members

ConfigDir = str | os.PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class Session:
    """The readings of one session. Unknown is None. Act on the figures only while `fresh` is true."""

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
    compaction_chance: float | None = None
    status: str | None = None
    waiting_for: str | None = None
    name: str | None = None
    project: str | None = None
    branch: str | None = None
    account: str | None = None
    paused: bool = False
    paused_until: str | None = None
    payload: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Return what `session --json` prints."""
        return json_members(self)


def session_of(snapshot: Snapshot) -> Session:
    figures = snapshot.figures
    payload = snapshot.figures.payload
    return Session(
        session_id=snapshot.session_id,
        model=figures.model,
        tokens=figures.tokens,
        window_size=payload.size,
        effective_window=figures.window,
        context_pct=None if figures.percent is None else round(figures.percent, 6),
        turn_delta=figures.delta,
        tokens_left=figures.tokens_left,
        turns_left=figures.turns_left,
        compactions=snapshot.compactions,
        cost_usd=figures.cost,
        age_seconds=None if snapshot.age is None else round(snapshot.age, 1),
        fresh=snapshot.is_fresh,
        compaction_chance=None if figures.compaction_chance is None else round(figures.compaction_chance, 4),
        status=snapshot.activity.status,
        waiting_for=snapshot.activity.waiting_for,
        name=snapshot.name,
        project=payload.project,
        branch=snapshot.branch,
        account=snapshot.account_name,
        paused=snapshot.pause is not None,
        paused_until=timestamps.write(snapshot.pause.until) if snapshot.pause and snapshot.pause.until else None,
        payload=payload.raw,
    )


def read_session(session_id: str | None = None, *, config_dir: ConfigDir = None) -> Session | None:
    """Return the session with this id, name or start of an id, or else with `CLAUDE_CODE_SESSION_ID`.

    None if there is no such session, or more than one: never another session.
    """
    try:
        snapshot = Snapshots(path_of(config_dir)).find_to_show(session_id)
    except Ambiguous:
        return None
    if not snapshot:
        return None
    return session_of(snapshot)


def read_sessions(*, config_dir: ConfigDir = None) -> list[Session]:
    """Return every session, the latest first. With `config_dir`, only those of that account."""
    return [session_of(snapshot) for snapshot in Snapshots(path_of(config_dir)).listed()]


def path_of(config_dir: ConfigDir) -> str | None:
    if config_dir is None:
        return None
    return os.fspath(config_dir)
