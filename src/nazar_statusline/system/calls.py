"""The operating system's calls. On POSIX they come from `posix`, as importing `os` costs a tenth of a render."""

from __future__ import annotations

import sys

__all__ = ["WINDOWS", "getenv", "os"]

WINDOWS = sys.platform == "win32"

TYPE_CHECKING = False
if TYPE_CHECKING or WINDOWS:
    import os

    getenv = os.environ.get
else:
    import posix as os

    def getenv(name: str) -> str | None:
        value = os.environ.get(name.encode())
        if value is None:
            return None
        return value.decode(sys.getfilesystemencoding(), "surrogateescape")
