"""UTF-8 bytes out, whatever the console's code page, and an exit without ceremony."""

from __future__ import annotations

import sys

from nazar_statusline.system import files
from nazar_statusline.system.calls import os

STDOUT = 1
STDERR = 2


def write(text: str, descriptor: int = STDOUT) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.setmode(descriptor, os.O_BINARY)
        files.write_all(descriptor, text.encode("utf-8", "replace"))
    except OSError:
        pass  # the client has cancelled this render


def finish() -> None:
    """Exit at once. Nothing is buffered, and tearing the interpreter down would add a tenth to the render."""
    os._exit(0)
