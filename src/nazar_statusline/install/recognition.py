"""Whose a command is, however its path is spelled."""

import os
import re
from pathlib import Path

from nazar_statusline.client import quoting

_WRAPPER = re.compile(r"[^|;(<>]*?(?<![^/ ])nazar[-_]statusline(-[0-9a-f]{16})?(\.exe|\.py)?( -\S+)*", re.IGNORECASE)


def same_path(first: str | Path, second: str | Path) -> bool:
    try:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
    except ValueError:  # a NUL character
        return False


def reaches(command: str, path: Path) -> bool:
    """Whether the client's shell will find this file among the command's words."""
    return any(os.path.isabs(word) and same_path(word, path) for word in quoting.split(command, quoting.client_shell()))


def names(command: str, path: Path) -> bool:
    """Whether the command means this file, even in a spelling that cannot run."""
    pattern = rf"(?<![^ =]){re.escape(_loosely(str(path)))}(?![^ |;])"
    return reaches(command, path) or bool(re.search(pattern, _loosely(command), re.I if path.drive else 0))


def is_wrapper(command: str) -> bool:
    """Whether the command is some copy of nazar-statusline and nothing more."""
    return bool(_WRAPPER.fullmatch(_loosely(command).replace(" (x86)", "")))


def _loosely(text: str) -> str:
    text = re.sub(r"/+(\./)*", "/", re.sub("['\"]", "", text.strip()).replace("\\", "/"))
    text = re.sub(r"(?<![^ ])(~|%USERPROFILE%)(?=/)", "$HOME", text, flags=re.IGNORECASE)
    return re.sub("['\"]", "", quoting.expand_home(text)).replace("\\", "/")
