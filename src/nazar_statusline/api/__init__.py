"""The numbers behind the line, for Python programs. Nothing here raises on a damaged file."""

from nazar_statusline.api.change import Change, ChangePart, ChangeStep, explain_change
from nazar_statusline.api.contexts import explain_session
from nazar_statusline.api.limits import Limits, Provider, Window, read_limits
from nazar_statusline.api.quota import (
    Apart,
    CauseShare,
    DayUse,
    MachineShare,
    ModelLimit,
    ModelShare,
    ProjectShare,
    QuotaExplanation,
    QuotaRebuild,
    SessionShare,
    TurnShare,
    explain_quota,
)
from nazar_statusline.api.savings import AppliedSaving, SavingOption, Savings, estimate_savings
from nazar_statusline.api.sessions import Session, read_session, read_sessions
from nazar_statusline.explain.results import Explanation, Rebuild, Reread, Result, Source, Subagents

__all__ = [
    "Apart",
    "AppliedSaving",
    "CauseShare",
    "Change",
    "ChangePart",
    "ChangeStep",
    "DayUse",
    "Explanation",
    "Limits",
    "MachineShare",
    "ModelLimit",
    "ModelShare",
    "ProjectShare",
    "Provider",
    "QuotaExplanation",
    "QuotaRebuild",
    "Rebuild",
    "Reread",
    "Result",
    "SavingOption",
    "Savings",
    "Session",
    "SessionShare",
    "Source",
    "Subagents",
    "TurnShare",
    "Window",
    "estimate_savings",
    "explain_change",
    "explain_quota",
    "explain_session",
    "read_limits",
    "read_session",
    "read_sessions",
]
