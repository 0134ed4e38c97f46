"""`faults.py HOW N ARGUMENTS...` runs the command with something going wrong.

With `kill` or `fail` that is its Nth write, and it exits with 99 if it has fewer. With `meddle`, another program
edits the settings N times while it works.
"""

import errno
import os
import sys
from pathlib import Path

from nazar_statusline.cli import (
    cli,
    install,  # noqa: F401  (imported first, so that bytecode writes are not counted)
)

how, remaining = sys.argv[1], int(sys.argv[2])
_WRITES = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.chmod", "os.chown"}


def audit(event, arguments):
    global remaining
    if how == "meddle":
        if event == "os.link" and remaining:  # the backup: the settings have been read, and not yet written
            remaining -= 1
            settings = Path(".claude/settings.json")
            settings.write_text(settings.read_text().replace("{", f'{{"meddled{remaining}": true, ', 1))
    elif event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        remaining -= not {"cache", "index"} & set(Path(str(arguments[0])).parts)
        if remaining == 0:
            remaining = -1
            if how == "kill":
                os._exit(9)
            raise OSError(errno.ENOSPC, "No space left on device")


sys.addaudithook(audit)
try:
    cli(sys.argv[3:])
finally:
    if remaining > 0 and how != "meddle":
        os._exit(99)
