"""The command that stands in the settings on POSIX. It is the same text on every machine, and carries its way back:

    [ -f LAUNCHER ] && { [ -z $ZSH_VERSION ] || emulate sh; command . LAUNCHER; }; exec /bin/sh -c 'PREVIOUS'

Sourcing the launcher spares a shell, and `command` keeps a damaged one from ending this one. In zsh, which
wrappers and people use, `command` does that only as sh. The launcher ends in `exec`, so the rest runs only where the
launcher is missing.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from nazar_statusline.system import paths

_HINT = "echo nazar-statusline is not installed on this machine"
_AS_SH = "{ [ -z $ZSH_VERSION ] || emulate sh; "
_SOURCING = re.compile(
    rf"\s*\[ -f (?P<path>.+?) \] && (?P<as_sh>{re.escape(_AS_SH)})?(?:command )?\. (?P=path)"
    r"(?(as_sh); \})\s*;\s*(?P<rest>.*)",
    re.DOTALL,
)
_QUOTED_WORD = r"""(?:'[^']*'|"(?:[^"\\$`]|\\["\\])*"|\\[^\n]|[\w@%+=:,./-])+"""
_RUNNING = re.compile(rf"exec (?:/bin/)?sh -c ({_QUOTED_WORD})\s*")


@dataclass(frozen=True)
class Sourcing:
    """A command of that form, taken apart."""

    launcher: Path
    rest: str

    @property
    def fallback(self) -> str | None:
        """The command that runs where we are not installed. What the user wrote there in another way counts whole."""
        running = _RUNNING.fullmatch(self.rest)
        command = shlex.split(running[1])[0] if running else self.rest
        if command == _HINT or not command.strip():
            return None
        return command


def for_status_line(launcher: Path, previous: str | None) -> str:
    return f"{_sourcing(launcher)}; exec /bin/sh -c {shlex.quote(previous or _HINT)}"


def for_hook(launcher: Path) -> str:
    return f"{_sourcing(launcher)}; exit 0"


def parse(command: str) -> Sourcing | None:
    """Take our own command apart. Returns None for any other, also if a tool has added to it, as in `OURS | theirs`."""
    found = _SOURCING.fullmatch(command)
    try:
        words = shlex.split(found["path"]) if found else []
    except ValueError:
        return None
    if not found or len(words) != 1 or (_RUNNING.match(found["rest"]) and _is_continued(found["rest"])):
        return None
    path = re.sub(r"^\$(HOME|\{HOME\})(?=/)", "~", words[0])
    if not path.startswith(("/", "~/")):
        return None
    return Sourcing(Path(paths.absolute(path)), found["rest"])


def fails_in_zsh(command: str) -> bool:
    """Return whether this is the command of version 0.2.2, which zsh cannot run."""
    found = _SOURCING.fullmatch(command)
    return bool(found and not found["as_sh"] and "&& command . " in command and parse(command))


def _is_continued(rest: str) -> bool:
    running = _RUNNING.match(rest)
    return bool(running and rest[running.end() :].startswith(("|", ";", "&")))


def _sourcing(launcher: Path) -> str:
    from_home = paths.under_home(str(launcher))
    if from_home:
        word = "~/" + shlex.quote(from_home.removeprefix("~/"))
    else:
        word = shlex.quote(str(launcher))
    return f"[ -f {word} ] && {_AS_SH}command . {word}; }}"
