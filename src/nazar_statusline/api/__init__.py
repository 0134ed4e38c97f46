"""The numbers behind the line, for Python programs. Nothing here raises on a damaged file."""

from nazar_statusline.api.contexts import Explanation, Rebuild, Reread, Result, Source, Subagents, explain_session
from nazar_statusline.api.limits import Limits, Provider, Window, read_limits
from nazar_statusline.api.quota import CauseShare, QuotaExplanation, QuotaRebuild, SessionShare, explain_quota
from nazar_statusline.api.sessions import Session, read_session, read_sessions

__all__ = [
    "CauseShare",
    "Explanation",
    "Limits",
    "Provider",
    "QuotaExplanation",
    "QuotaRebuild",
    "Rebuild",
    "Reread",
    "Result",
    "Session",
    "SessionShare",
    "Source",
    "Subagents",
    "Window",
    "explain_quota",
    "explain_session",
    "read_limits",
    "read_session",
    "read_sessions",
]
