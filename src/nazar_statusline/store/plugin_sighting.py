"""When the plugin last called from each config dir. Only that shows whether the client has loaded it."""

from __future__ import annotations

import time

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, number
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def note(home: Home, config_dir: str) -> None:
    """Store the time. The file's own would not do: on a network drive it comes from another clock than a session's."""
    try:
        files.write_versioned(_path(home, config_dir), {"seen_at": time.time()})
    except OSError:
        pass  # `doctor` names a home that cannot be written


def last_seen(home: Home, config_dir: str) -> float | None:
    return number(at(files.read_versioned(_path(home, config_dir)), "seen_at"))


def _path(home: Home, config_dir: str) -> str:
    return f"{home.accounts}/{profile.account_key(config_dir)}.plugin"
