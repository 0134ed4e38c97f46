"""The numbers behind the line, for Python programs. Nothing here raises on a damaged file or needs a library."""

from nazar_statusline.api.explaining import Explanation, Reread, Result, Source, explain_session
from nazar_statusline.api.limits import Limits, Provider, Window, read_limits
from nazar_statusline.api.sessions import Session, read_session, read_sessions

__all__ = [
    "Explanation",
    "Limits",
    "Provider",
    "Reread",
    "Result",
    "Session",
    "Source",
    "Window",
    "explain_session",
    "read_limits",
    "read_session",
    "read_sessions",
]
