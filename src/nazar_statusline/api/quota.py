"""What used a window of the quota."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.core import quota
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members

if TYPE_CHECKING:
    from nazar_statusline.explain.quota import WindowAnswer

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
class ModelShare:
    """One model's share of a window. `name` is the model's id."""

    name: str
    share: float


@dataclass(frozen=True, kw_only=True)
class ProjectShare:
    name: str
    share: float


@dataclass(frozen=True, kw_only=True)
class MachineShare:
    name: str
    share: float


@dataclass(frozen=True, kw_only=True)
class DayUse:
    """The points that the week's figure gained on a local day."""

    date: str
    pct: float | None


@dataclass(frozen=True, kw_only=True)
class ModelLimit:
    """One model's own week."""

    name: str
    used_pct: float
    resets_at: str | None
    read_at: str | None


@dataclass(frozen=True, kw_only=True)
class TurnShare:
    """A turn with its subagents. `cause` is its largest."""

    time: str
    session_id: str
    turn: int
    cause: str
    share: float


@dataclass(frozen=True, kw_only=True)
class Apart:
    """Work that did not draw on the window."""

    reason: str
    cost_usd: float | None


@dataclass(frozen=True, kw_only=True)
class QuotaRebuild:
    time: str
    session_id: str
    tokens: int
    cause: str


@dataclass(frozen=True, kw_only=True)
class QuotaExplanation:
    """What used one window.

    `sessions`, `causes` and `models` are shares of what drew on the window here, and each adds up to 1.

    Times are in UTC, and `from_` is the JSON key `from`. `warnings` say what is missing from the figures, and why.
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
    models: tuple[ModelShare, ...] = ()
    turns: tuple[TurnShare, ...] = ()
    apart: tuple[Apart, ...] = ()
    meter_error: float | None = None
    size: float | None = None
    allowance_pct: float | None = None
    today_pct: float | None = None
    days: tuple[DayUse, ...] = ()
    projects: tuple[ProjectShare, ...] = ()
    model_limits: tuple[ModelLimit, ...] = ()
    machines: tuple[MachineShare, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return what `explain --quota --json` prints."""
        return json_members(self)


def explain_quota(
    window: str = "5h", *, at: float | datetime | None = None, config_dir: ConfigDir = None
) -> QuotaExplanation | None:
    """Explain the current window, else the last one, or the one that held the time `at`.

    Returns None if there is nothing to explain. It brings the index up to date, which takes seconds the first time.
    """
    # No other part of the API needs their libraries.
    from nazar_statusline.explain.quota import explain_window
    from nazar_statusline.history.index import Index

    if window not in WINDOWS:
        raise ValueError(f"window is {window!r}, and must be one of {', '.join(WINDOWS)}")
    index = Index(Home(), path_of(config_dir))
    moment = at.timestamp() if isinstance(at, datetime) else at
    try:
        answer = explain_window(index, WINDOWS[window], moment, path_of(config_dir))
    except Refusal:
        return None
    if not answer:
        return None
    return explanation_of(answer, index.problems)


def explanation_of(answer: "WindowAnswer", problems: list[str]) -> QuotaExplanation:
    use = answer.use
    ran_out_at = use.window.ran_out_at
    week = answer.week
    budget = week.budget if week and week.budget and not week.budget.seen_from else None
    return QuotaExplanation(
        window=quota.label(use.window.name),
        from_=timestamps.write(use.start),
        to=timestamps.write(use.window.end),
        used_pct=use.window.percent,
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
        elsewhere_pct=None if answer.may_be_elsewhere else use.elsewhere,
        machines=tuple(MachineShare(name=name, share=share) for name, share in answer.machines.items()),
        ran_out_at=timestamps.write(ran_out_at) if ran_out_at else None,
        advice=answer.advice,
        warnings=(*problems, *answer.warnings),
        models=tuple(ModelShare(name=name, share=share) for name, share in use.models.items()),
        turns=tuple(
            TurnShare(
                time=timestamps.write(one.time),
                session_id=one.session,
                turn=one.number,
                cause=one.cause,
                share=one.share,
            )
            for one in use.turns
        ),
        apart=tuple(Apart(reason=reason, cost_usd=dollars) for reason, dollars in use.apart.items()),
        meter_error=use.prediction_error,
        size=answer.size,
        allowance_pct=budget.allowance if budget else None,
        today_pct=budget.today if budget else None,
        days=tuple(DayUse(date=day.date, pct=day.points) for day in week.days) if week else (),
        projects=tuple(ProjectShare(name=name, share=share) for name, share in use.projects.items()),
        model_limits=tuple(map(model_limit_of, week.model_limits)) if week else (),
    )


def model_limit_of(limit: quota.QuotaWindow) -> ModelLimit:
    return ModelLimit(
        name=limit.name,
        used_pct=limit.percent,
        resets_at=timestamps.write(limit.resets_at) if limit.resets_at else None,
        read_at=timestamps.write(limit.observed_at) if limit.observed_at else None,
    )
