"""What a segment worked out on an earlier render. Any of it may be deleted, at the cost of working it out again."""

from __future__ import annotations

from nazar_statusline.core.values import digest
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


def load(home: Home, kind: str, key: str) -> dict[str, object]:
    return files.read_versioned(_path(home, kind, key)) or {}


def save(home: Home, kind: str, key: str, result: dict[str, object]) -> None:
    files.write_versioned(_path(home, kind, key), result)


def _path(home: Home, kind: str, key: str) -> str:
    return f"{home.results}/{kind}-{digest(key)}.json"
