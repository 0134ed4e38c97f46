"""The small file that the settings name. It pins an interpreter, and falls back when that or the package is gone."""

import compileall
import json
import os
import re
import shlex
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import nazar_statusline
from nazar_statusline import boot
from nazar_statusline.client import quoting
from nazar_statusline.install import recognition
from nazar_statusline.render.previous import LOOP_MARKER
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.system.calls import WINDOWS

MODE = None if WINDOWS else 0o700
_HEADER = "# Written by nazar-statusline install. Launcher format 1: "
_HINT = "nazar-statusline is gone: install it again, or remove statusLine from settings.json"
_SHORT_LIVED = {"build", "cache", ".cache", "caches", ".tox", ".nox", "__pycache__"}

_POSIX = """\
#!/bin/sh
{header}
if [ "$1" != --fall-back ] && [ -x {python} ] && [ -f {boot} ]; then
  exec {python} -I -S -c 'import sys
sys.path.append(sys.argv[2])
try:
    from boot import main
    main(*sys.argv[3:])
except Exception:
    import os
    os.execv("/bin/sh", ["/bin/sh", sys.argv[1], "--fall-back"])' "$0" {arguments}
fi
"""
_POSIX_FALLBACK = """\
if [ -z "${marker}" ]; then
  [ -z "$CCT_WRAP" ] || {marker}=1 exec /bin/sh -c "$CCT_WRAP"
{previous}fi
echo {hint}
"""
_WINDOWS = """\
{header}
import sys
sys.path.append({package!a})
try:
    from boot import main
    main(*{arguments!a})
except Exception:
    pass
"""
_WINDOWS_FALLBACK = """\
import os, subprocess
previous = os.environ.get("CCT_WRAP") or {previous!a}
if previous and not os.environ.get({marker!a}):
    sys.exit(subprocess.call([*{shell!a}, previous], env={{**os.environ, {marker!a}: "1"}}))
print({hint!a})
"""


@dataclass(frozen=True)
class Pins:
    python: str
    package: str

    @classmethod
    def running(cls) -> Self:
        # On Windows a virtual environment's python.exe only starts the real one as a second process.
        python = getattr(sys, "_base_executable", sys.executable) if WINDOWS else sys.executable
        return cls(python, str(Path(nazar_statusline.__file__).parent))

    @property
    def boot(self) -> Path:
        return Path(self.package, "boot.py")

    def warnings(self) -> list[str]:
        for path in (Path(self.package), Path(self.python)):
            if place := _short_lived_place(path):
                mend = "`python3 install.py`, `uv tool install` or `pipx install`"
                return [f"the launcher pins {path}, in {place} that may not last. For a lasting copy use {mend}."]
        return []


@dataclass(frozen=True)
class Launcher:
    path: Path

    @classmethod
    def named(cls, home: Home, suffix: str = "") -> Self:
        return cls(Path(home.launchers, f"nazar-statusline{suffix}{'.py' if WINDOWS else ''}"))

    def command(self) -> str:
        words = [Pins.running().python, "-I", "-S", str(self.path)] if WINDOWS else [str(self.path)]
        return quoting.join(words, quoting.client_shell())

    def pins(self) -> Pins | None:
        header = re.search(re.escape(_HEADER).encode() + rb"(.*)", files.read(str(self.path)) or b"")
        try:
            pinned = json.loads(header[1]) if header else {}
            return Pins(str(pinned["python"]), str(pinned["package"]))
        except (ValueError, LookupError, TypeError):
            return None

    def fault(self) -> str | None:
        pins = self.pins()
        if pins is None:
            return f"the launcher {self.path} is {'damaged' if self.path.exists() else 'gone'}"
        if MODE and not os.access(self.path, os.X_OK):
            return f"the launcher {self.path} is not executable"
        if not os.access(pins.python, os.X_OK):
            return f"the interpreter {pins.python} is gone"
        return None if pins.boot.is_file() else f"the package is gone from {pins.package}"

    def command_fault(self, command: str) -> str | None:
        """Why this command, which means the launcher, would not start it."""
        shell = quoting.client_shell()
        if fault := quoting.syntax_fault(command, shell):
            return fault
        if not recognition.reaches(command, self.path):
            cause = "its backslashes are not quoted" if "\\" in command else "of how it is quoted"
            return f"{shell} cannot find the launcher's path in the command, as {cause}"
        python = next(word for word in quoting.split(command, shell) if word != "&")
        return f"the interpreter {python} is gone" if WINDOWS and not os.path.isfile(python) else None


def for_status_line(home: Home, record_path: Path, previous: str | None) -> bytes:
    if WINDOWS:
        shell = quoting.client_arguments()
        fallback = _WINDOWS_FALLBACK.format(previous=previous, marker=LOOP_MARKER, shell=shell, hint=_HINT)
    else:
        run_previous = f"  {LOOP_MARKER}=1 exec /bin/sh -c {shlex.quote(previous)}\n" if previous else ""
        fallback = _POSIX_FALLBACK.format(previous=run_previous, marker=LOOP_MARKER, hint=shlex.quote(_HINT))
    return _script(["render", home.root, record_path.as_posix()], fallback)


def for_hook(home: Home) -> bytes:
    """Its fallback is silence: what a hook prints would reach the model."""
    return _script(["hook", home.root], "")


def compile_bytecode(home: Home) -> None:
    """Now, so that no render has to: some package installers leave it undone."""
    compileall.compile_dir(Pins.running().package, quiet=2)
    boot.prepare(home.root)


def _script(arguments: list[str], fallback: str) -> bytes:
    pins = Pins.running()
    header = _HEADER + json.dumps(asdict(pins))
    if WINDOWS:
        start = _WINDOWS.format(header=header, package=pins.package, arguments=arguments)
    else:
        python, entry = shlex.quote(pins.python), shlex.quote(str(pins.boot))
        start = _POSIX.format(
            header=header, python=python, boot=entry, arguments=shlex.join([pins.package, *arguments])
        )
    return (start + fallback).encode("utf-8", "replace")


def _short_lived_place(path: Path) -> str | None:
    # A folder above the user's own says nothing: homes kept in git are common, and so are homes in /tmp in sandboxes.
    folders = [folder for folder in (path, *path.parents) if not Path.home().is_relative_to(folder)]
    if any(folder.name.lower() in _SHORT_LIVED for folder in folders):
        return "a build or cache folder"
    if any((folder / "pyproject.toml").is_file() for folder in folders):
        return "a checkout"
    temporary = (tempfile.gettempdir(), "/tmp", "/var/tmp")
    if not path.is_relative_to(Path.home()) and any(path.is_relative_to(folder) for folder in temporary):
        return "a temporary folder"
    return None
