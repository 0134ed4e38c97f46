"""`boot` as a bytecode file that Python starts on, which spares it compiling a command and searching for a module.

Python gives up on such a file if it is damaged or of another version, and by then the launcher cannot fall back. So
the launcher uses it only while nothing has touched it, and otherwise imports `boot`.
"""

import ast
import marshal
import os
import shlex
import sys
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from nazar_statusline.bundle import bytecode, sources
from nazar_statusline.system import durable

_BOOT = sources.PACKAGE / "boot.py"
_HEADER = MAGIC_NUMBER.ljust(16, b"\0")  # the rest describes a source, and Python reads that only on an import

# A launcher's arguments are its own path, the package's folder, and those of `boot.main`.
FALL_BACK = 'import os; os.execv("/bin/sh", ["/bin/sh", sys.argv[1], "--fall-back"])'
_BEFORE_BOOT = """\
import sys
sys.path.insert(0, sys.argv[2])
__file__ = sys.argv[2] + "/boot.py"
"""
_AFTER_BOOT = f"""\
try:
    main(*sys.argv[3:])
except Exception:
    {FALL_BACK}
"""


def write(path: str) -> None:
    """It gets the time of `boot.py`, last of all. A later write to either file makes their times differ."""
    source = _BOOT.stat()
    statements = [*ast.parse(_BEFORE_BOOT).body, *sources.trimmed(_BOOT).body, *ast.parse(_AFTER_BOOT).body]
    with suppress(OSError):  # some file systems cannot set a time or a mode, and can still hold the bundle
        durable.write_in_place_of(Path(path), _HEADER + marshal.dumps(bytecode.compiled(statements, str(_BOOT))))
        os.utime(path, ns=(source.st_atime_ns, source.st_mtime_ns))


def shell_test(path: str) -> str | None:
    """It holds while this Python can start on the file. None where a shell could not tell.

    A link named `python3` may come to mean another version. A program named `python3.12` reads the same bytecode
    for good, from the first final release on.
    """
    program = Path(sys.executable).resolve()
    is_named_for_its_version = program.name.removesuffix("t") == "python{}.{}".format(*sys.version_info)
    if not is_named_for_its_version or sys.version_info.releaselevel != "final":
        return None
    start, boot, python, real = (shlex.quote(str(file)) for file in (path, _BOOT, sys.executable, program))
    return f"[ -r {start} ] && [ ! {start} -nt {boot} ] && [ ! {start} -ot {boot} ] && [ {python} -ef {real} ]"
