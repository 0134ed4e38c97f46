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

# What a POSIX launcher has Python run. The arguments are the launcher's path, the package's folder, and those of
# `boot.main`. The last line is a string, so that it is only compiled when it is needed.
IMPORTING_BOOT = '''\
import sys
sys.path.insert(0, sys.argv[2])
try:
    from boot import main
    main(*sys.argv[3:])
except Exception:
    exec("""import os; os.execv("/bin/sh", ["/bin/sh", sys.argv[1], "--fall-back"])""")'''


def write(path: str) -> None:
    """It gets the time of `boot.py`, last of all. A later write to either file makes their times differ."""
    source = _BOOT.stat()
    code = bytecode.compiled(_with_boot_in_place_of_its_import(), str(_BOOT))
    with suppress(OSError):  # some file systems cannot set a time or a mode, and can still hold the bundle
        durable.write_in_place_of(Path(path), _HEADER + marshal.dumps(code))
        os.utime(path, ns=(source.st_atime_ns, source.st_mtime_ns))


def _with_boot_in_place_of_its_import() -> list[ast.stmt]:
    statements = ast.parse(IMPORTING_BOOT).body
    attempt = next(statement for statement in statements if isinstance(statement, ast.Try))
    attempt.body[:1] = [*ast.parse('__file__ = sys.argv[2] + "/boot.py"').body, *sources.trimmed(_BOOT).body]
    return statements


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
