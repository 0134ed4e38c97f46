"""What used a window of the quota."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from nazar_statusline.api.naming import json_members
from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.client import profile
from nazar_statusline.core import advice, quota
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.sessions.accounts import account_quota
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps

if TYPE_CHECKING:
    from nazar_statusline.history.database import Database
    from nazar_statusline.history.index import Index
    from nazar_statusline.history.queries.quota_use import QuotaUse

WINDOWS = {"5h": quota.FIVE_HOUR, "7d": quota.SEVEN_DAY}


@dataclass(frozen=True, kw_only=True)
class SessionShare:
    session_id: str
    name: str | None
    project: str | None
    share: float


@dataclass(frozen=True, kw_only=True)
class CauseShare:
    name: str
    share: float


@dataclass(frozen=True, kw_only=True)
class QuotaRebuild:
    time: str
    session_id: str
    tokens: int
    cause: str


@dataclass(frozen=True, kw_only=True)
class QuotaExplanation:
    """Each list of shares is of what ran on this machine, and adds up to 1. Times are in UTC.

    `from_` is the JSON key `from`. `warnings` say what is missing from the figures, and why.
    """

    schema_version: int = 1
    window: str
    from_: str | None = None
    to: str | None = None
    used_pct: float | None = None
    estimated: bool = True
    sessions: tuple[SessionShare, ...] = ()
    causes: tuple[CauseShare, ...] = ()
    rebuilds: tuple[QuotaRebuild, ...] = ()
    elsewhere_pct: float | None = None
    ran_out_at: str | None = None
    advice: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """What `explain --quota --json` prints."""
        return json_members(self)


def explain_quota(
    window: str = "5h", *, at: float | datetime | None = None, config_dir: ConfigDir = None
) -> QuotaExplanation | None:
    """For the current window, else the last one, or the one that held the time `at`. None if there is no reading of it.

    It brings the index up to date first, which takes some seconds the first time.
    """
    from nazar_statusline.history.index import Index  # no other part of the API needs its libraries

    if window not in WINDOWS:
        raise ValueError(f"window is {window!r}, and must be one of {', '.join(WINDOWS)}")
    index = Index(Home(), path_of(config_dir))
    try:
        use = quota_use(index, window, at.timestamp() if isinstance(at, datetime) else at, path_of(config_dir))
    except Refusal:
        return None
    return explanation_of(use, index.problems) if use else None


def quota_use(index: "Index", window: str, moment: float | None, config_dir: str | None) -> "QuotaUse | None":
    from nazar_statusline.history.queries.quota_use import use_of
    from nazar_statusline.history.queries.quota_windows import window_at

    account, name = profile.account_key(profile.config_dir(config_dir)), WINDOWS[window]
    live = account_quota(index.home, config_dir) or []

    def question(database: "Database") -> "QuotaUse | None":
        running = window_at(database, account, name, time.time(), live) if moment is None else None
        found = running or window_at(database, account, name, moment, live)
        return use_of(database, account, name, found) if found else None

    return index.ask(question)


def explanation_of(use: "QuotaUse", warnings: list[str]) -> QuotaExplanation:
    return QuotaExplanation(
        window=quota.label(use.name),
        from_=timestamps.write(use.start),
        to=timestamps.write(use.end),
        used_pct=use.percent,
        sessions=tuple(
            SessionShare(
                session_id=session, name=use.facts[session].name, project=use.facts[session].project, share=share
            )
            for session, share in use.sessions.items()
        ),
        causes=tuple(CauseShare(name=name, share=share) for name, share in use.causes.items()),
        rebuilds=tuple(
            QuotaRebuild(time=timestamps.write(one.time), session_id=one.session, tokens=one.tokens, cause=one.cause)
            for one in use.rebuilds
        ),
        elsewhere_pct=use.elsewhere,
        ran_out_at=timestamps.write(use.ran_out_at) if use.ran_out_at else None,
        advice=advice_on(use),
        warnings=tuple(warnings),
    )


def advice_on(use: "QuotaUse") -> tuple[str, ...]:
    return advice.chosen(
        advice.on_cold_prompts(use.rebuilds),
        advice.on_switching(use.rebuilds),
        advice.on_subagents(use.causes.get("subagents", 0)),
        advice.on_results(use.causes.get("results", 0)),
    )
