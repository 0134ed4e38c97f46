"""A Claude Code status line, and the numbers behind it: `read_session`, `read_limits`, `explain_session`."""

__version__ = "0.2.2"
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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.api import (
        Explanation,
        Limits,
        Provider,
        Reread,
        Result,
        Session,
        Source,
        Window,
        explain_session,
        read_limits,
        read_session,
        read_sessions,
    )
else:
    # Every render imports this package, and none of them needs the API.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from nazar_statusline import api

        return getattr(api, name)
