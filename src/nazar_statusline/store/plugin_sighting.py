"""When the plugin last called from each config dir. Only that shows whether the client has loaded it."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def note(home: Home, config_dir: str) -> None:
    try:
        files.write_at(_path(home, config_dir), 0, b"\n")
    except OSError:
        pass  # `doctor` names a home that cannot be written


def last_seen(home: Home, config_dir: str) -> float | None:
    return files.modified_at(_path(home, config_dir))


def _path(home: Home, config_dir: str) -> str:
    return f"{home.accounts}/{profile.account_key(config_dir)}.plugin"
