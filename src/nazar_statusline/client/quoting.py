"""Writing a command for the shell that the client will use, and reading one as that shell would."""

import re
import shlex
import sys
from enum import StrEnum
from pathlib import Path

from nazar_statusline.client import shells

_PLAIN_WORD = re.compile(r"[\w/:.-][\w/:.~-]*")
_HOME = re.compile(r"\$env:(?:USERPROFILE|HOME)\b|\$(?:HOME|USERPROFILE)\b|\$\{(?:HOME|USERPROFILE)\}", re.IGNORECASE)
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_QUOTED_IN_POWERSHELL = r"""'(?:''|[^'])*'|"[^"]*\""""


class Shell(StrEnum):
    SH = "sh"
    GIT_BASH = "Git Bash"
    POWERSHELL = "PowerShell"


def client_shell() -> Shell:
    if sys.platform == "win32":
        if shells.git_bash():
            return Shell.GIT_BASH
        return Shell.POWERSHELL
    return Shell.SH


def join(words: list[str], shell: Shell) -> str:
    """Join words into a command for one of the shells of Windows."""
    words = [_without_spaces(word).replace("\\", "/") for word in words]
    quote = shlex.quote if shell is Shell.GIT_BASH else _quoted_for_powershell
    command = " ".join(word if _PLAIN_WORD.fullmatch(word) else quote(word) for word in words)
    if shell is Shell.POWERSHELL and command.startswith("'"):
        return f"& {command}"
    return command


def _quoted_for_powershell(word: str) -> str:
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes for straight ones


def _without_spaces(path: str) -> str:
    """Return the folder's 8.3 name, where Windows keeps one. A command without quotes runs in both shells."""
    if sys.platform == "win32" and not _PLAIN_WORD.fullmatch(path.replace("\\", "/")):
        import ctypes

        existing = next(folder for folder in Path(path).parents if folder.exists())
        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(str(existing), short, len(short)):
            return str(Path(short.value, Path(path).relative_to(existing)))
    return path


def split(command: str, shell: Shell) -> list[str]:
    """Return the words, with quotes removed and the home folder expanded where the shell would expand it."""
    quoted = _QUOTED_IN_POWERSHELL if shell is Shell.POWERSHELL else _QUOTED
    words = []
    for word in re.findall(rf"""(?:{quoted}|[^\s'"|;])+""", command, re.DOTALL):
        pieces = re.findall(rf"""{quoted}|[^'"\\]+|.""", word, re.DOTALL)
        value = "".join(_piece_value(piece, shell) for piece in pieces)
        if word.startswith(("~/", "~\\")):
            value = Path.home().as_posix() + value[1:]
        words.append(value)
    return words


def _piece_value(piece: str, shell: Shell) -> str:
    if piece.startswith("'"):
        if shell is Shell.POWERSHELL:
            return re.sub("(['\u2018-\u201b]){2}", r"\1", piece[1:-1])
        return piece[1:-1]
    if shell is Shell.POWERSHELL:
        return expand_home(piece.strip('"'))
    if piece.startswith('"'):
        return expand_home(re.sub(r'\\([$`"\\])', r"\1", piece[1:-1]))
    if piece.startswith("\\"):
        return piece[1:]
    return expand_home(piece)


def expand_home(text: str) -> str:
    return _HOME.sub(lambda _: Path.home().as_posix(), text)


def syntax_fault(command: str, shell: Shell) -> str | None:
    start = command.lstrip()
    if shell is Shell.POWERSHELL and start.startswith(("'", '"', "exec ")):
        return "the command is written for Git Bash, and the client will now run it in PowerShell"
    if shell is not Shell.POWERSHELL and start.startswith("&"):
        return f"the command is written for PowerShell, and the client will now run it in {shell}"
    return None
