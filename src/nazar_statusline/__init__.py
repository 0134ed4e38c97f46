"""A Claude Code status line, and the numbers behind it: `read_session`, `read_sessions`, `read_limits`."""

__version__ = "0.1.0"
__all__ = ["Limits", "Provider", "Session", "Window", "read_limits", "read_session", "read_sessions"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.api import Limits, Provider, Session, Window, read_limits, read_session, read_sessions
else:
    # Every render imports this package, and none of them needs the API.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from nazar_statusline import api

        return getattr(api, name)
