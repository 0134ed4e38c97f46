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
from nazar_statusline.client import quoting, shells
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import command_text, ownership
from nazar_statusline.store import own_files
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import LOOP_MARKER
from nazar_statusline.system import files
from nazar_statusline.system.calls import WINDOWS

MODE = None if WINDOWS else 0o700
_HEADER = "# Written by nazar-statusline install. Launcher format {}: "
_FORMAT = 2
_RETIRED = "# Uninstalled. This file stays because another tool's status line may call it."
_HINT = "nazar-statusline is gone: install it again, or remove statusLine from settings.json"
_SHORT_LIVED = {"build", "cache", ".cache", "caches", ".tox", ".nox", "__pycache__"}

# It is both run and sourced, so it knows its own path and never returns.
_POSIX = """\
if [ "$1" != --fall-back ] && [ -x {python} ] && [ -f {boot} ]; then
  exec {python} -I -S -c {start} {arguments}
fi
"""
# What that launcher has Python run. The arguments are its own path, the package's folder, and those of `boot.main`.
_START = """\
import sys
sys.path.insert(0, sys.argv[2])
try:
    from boot import main
    main(*sys.argv[3:])
except Exception:
    import os
    os.execv("/bin/sh", ["/bin/sh", sys.argv[1], "--fall-back"])"""
_WINDOWS = """\
sys.path.insert(0, {package!a})
try:
    from boot import main
    main(*{arguments!a})
except Exception:
    pass
"""
_WINDOWS_FALLBACK = """\
import os, subprocess
commands, depth = {commands!a}, os.environ.get({marker!a}) or "0"
previous = (depth == "0" and os.environ.get("CCT_WRAP")) or commands.get(depth)
if previous:
    sys.exit(subprocess.call([*{shell!a}, previous], env={{**os.environ, {marker!a}: str(int(depth) + 1)}}))
print({hint!a})
"""


@dataclass(frozen=True)
class Pins:
    python: str
    package: str

    @classmethod
    def running(cls) -> Self:
        # On Windows a virtual environment's python.exe only starts the real one as a second process.
        if WINDOWS:
            python = getattr(sys, "_base_executable", sys.executable)
        else:
            python = _lasting(sys.executable)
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

    def command(self, previous: str | None) -> str:
        if WINDOWS:
            return self._windows_command()
        return command_text.for_status_line(self.path, previous)

    def hook_command(self) -> str:
        if WINDOWS:
            return self._windows_command()
        return command_text.for_hook(self.path)

    def arguments(self) -> list[str]:
        """Return the arguments that start it without a shell."""
        if WINDOWS:
            return [Pins.running().python, "-I", "-S", str(self.path)]
        return ["/bin/sh", str(self.path)]

    def _windows_command(self) -> str:
        return quoting.join(self.arguments(), quoting.client_shell())

    def is_outdated_command(self, command: str) -> bool:
        """Return whether an earlier release wrote this command. The first wrote `exec PATH`, which does not travel."""
        if command_text.fails_in_zsh(command):
            return True
        words = quoting.split(command, quoting.client_shell())
        return not WINDOWS and len(words) == 2 and words[0] == "exec" and ownership.mentions(command, self.path)

    def pins(self) -> Pins | None:
        header = re.search(_HEADER.format(r"\d+").encode() + rb"(.*)", files.read(str(self.path)) or b"")
        try:
            pinned = json.loads(header[1]) if header else {}
            return Pins(str(pinned["python"]), str(pinned["package"]))
        except (ValueError, LookupError, TypeError):
            return None

    def is_anothers(self) -> bool:
        """Return whether another program has this name, such as our own command where `NAZAR_HOME` is `~/.local`."""
        content = files.read(str(self.path)) or b""
        if _HEADER.partition(".")[0].encode() in content:
            return False
        is_script = content.startswith(b"#!") and len(content.splitlines()) > 2  # less is what damage leaves of ours
        return is_script or self.path.is_symlink()

    def is_retired(self) -> bool:
        return _RETIRED.encode() in (files.read(str(self.path)) or b"")

    def fault(self) -> str | None:
        pins = self.pins()
        if pins is None:
            return f"the launcher {self.path} is {'damaged' if self.path.exists() else 'gone'}"
        if self.is_retired():
            return f"the launcher {self.path} was uninstalled, and only runs the previous command"
        if MODE and not os.access(self.path, os.X_OK):
            return f"the launcher {self.path} is not executable"
        if not os.access(pins.python, os.X_OK):
            return f"the interpreter {pins.python} is gone"
        if pins.boot.is_file():
            return None
        return f"the package is gone from {pins.package}"

    def status_line_fault(self, command: str) -> str | None:
        """Return the fault of a status line command, unless it is another tool's, which only wraps the launcher."""
        if not ownership.runs(command, self.path):
            return None
        return self.command_fault(command)

    def command_fault(self, command: str) -> str | None:
        """Return why this command, which means the launcher, would not start it."""
        shell = quoting.client_shell()
        if command_text.parse(command):
            if not WINDOWS:
                return None
            return "the command was written for Linux or macOS"
        if fault := quoting.syntax_fault(command, shell):
            return fault
        if not ownership.resolves_to(command, self.path):
            cause = "of how it is quoted"
            if "\\" in command:
                cause = "its backslashes are not quoted"
            return f"{shell} cannot find the launcher's path in the command, as {cause}"
        python = next(word for word in quoting.split(command, shell) if word != "&")
        if WINDOWS and not os.path.isfile(python):
            return f"the interpreter {python} is gone"
        return None


def for_status_line(home: Home, path: Path, record_path: Path, commands: list[str | None]) -> bytes:
    """Return the status line's launcher. `commands` are the previous ones, as `previous.commands_of` gives them."""
    spare_previous = filter(None, map(_encodable, commands[:1]))
    start = _start(home, path, "render", record_path.as_posix(), *spare_previous)
    return _script(start + _fallback(commands, _HINT, _how_to_repair(home)))


def retired(commands: list[str | None]) -> bytes:
    """Return a launcher that runs nothing of ours. Its caller is now the status line, so the depth starts again."""
    return _script(f"{_RETIRED}\n" + _fallback(commands, ""))


def silent(home: Home, path: Path, job: str) -> bytes:
    """Return a launcher for the guard or the plugin. It falls back to silence: a hook's output reaches the model."""
    return _script(_start(home, path, job) + ("" if WINDOWS else "exit 0\n"))


def compile_bytecode() -> None:
    """Compile the package now, so that no render has to: some package installers leave it undone."""
    compileall.compile_dir(Pins.running().package, quiet=2)


def _script(body: str) -> bytes:
    header = _HEADER.format(_FORMAT) + json.dumps(asdict(Pins.running()))
    if WINDOWS:
        return os.fsencode(f"{header}\nimport sys\n{body}")
    return os.fsencode(f"#!/bin/sh\n{header}\n{body}")


def _start(home: Home, path: Path, job: str, *further: str) -> str:
    if Launcher(path).is_anothers():
        raise Refusal(f"{path} is a program that we did not write. Move it, or choose another NAZAR_HOME.")
    pins = Pins.running()
    arguments = [job, home.root, *further]
    if WINDOWS:
        return _WINDOWS.format(package=pins.package, arguments=arguments)
    return _POSIX.format(
        python=shlex.quote(pins.python),
        boot=shlex.quote(str(pins.boot)),
        start=shlex.quote(_START),
        arguments=shlex.join([str(path), pins.package, *arguments]),
    )


def _fallback(commands: list[str | None], hint: str, repair: tuple[str, str] | None = None) -> str:
    by_depth = {depth: _encodable(command) for depth, command in enumerate(commands) if command}
    if WINDOWS:
        named = {str(depth): command for depth, command in by_depth.items()}
        return _WINDOWS_FALLBACK.format(commands=named, marker=LOOP_MARKER, shell=shells.arguments(), hint=hint)
    lines = [f'[ -n "${LOOP_MARKER}" ] || [ -z "$CCT_WRAP" ] || {LOOP_MARKER}=1 exec /bin/sh -c "$CCT_WRAP"']
    for depth, command in by_depth.items():
        run = f"{LOOP_MARKER}={depth + 1} exec /bin/sh -c {shlex.quote(command)}"
        lines.append(f'[ "${{{LOOP_MARKER}:-0}}" != {depth} ] || {run}')
    if repair:
        needed = shlex.quote(repair[0])
        advice = shlex.quote(f"nazar-statusline cannot start. To repair it: {repair[1]}")
        lines.append(f"[ ! -f {needed} ] || {{ printf '%s\\n' {advice}; exit 0; }}")
    return "\n".join([*lines, f"echo {shlex.quote(hint)}", "exit 0\n"])


def _encodable(command: str | None) -> str:
    """Replace what cannot be written as UTF-8. JSON can hold half of a character, and a file cannot."""
    return (command or "").encode("utf-8", "replace").decode()


def _lasting(python: str) -> str:
    """Return a path to this Python that survives upgrades.

    Homebrew keeps each version in a folder that an upgrade deletes, and a link under `opt` to the current one.
    """
    linked = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", real := os.path.realpath(python))
    if linked != real and os.path.realpath(linked) == real:
        return linked
    return python


def _how_to_repair(home: Home) -> tuple[str, str]:
    """Return a file, and the command that works for as long as it is there, even with the pinned Python gone."""
    installer = Path(own_files.program_folder(home, "source"), "install.py")
    pins = Pins.running()
    if Path(pins.package).is_relative_to(own_files.program_folder(home, "venv")) and installer.is_file():
        return str(installer), f"python3 {shlex.quote(str(installer))}"
    libraries = shlex.quote(str(Path(pins.package).parent))
    return str(pins.boot), f"PYTHONPATH={libraries} python3 -m nazar_statusline install (with Python 3.11 or later)"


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
