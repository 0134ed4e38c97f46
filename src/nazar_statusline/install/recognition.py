"""Whose a command is, however its path is spelled."""

import itertools
import os
import re
from pathlib import Path

from nazar_statusline.client import quoting
from nazar_statusline.install import command_text

_BEFORE_THE_PROGRAM = re.compile(
    r"(?:(?:\w+=\S*|exec|env|&|\.|(?:\S*/)?(?:ba)?sh) +)*(?:.*python[\w.]* -i -s )?", re.IGNORECASE
)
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
    """Whether the command means this file, even in a spelling that cannot run, or inside another tool's command."""
    pattern = rf"(?<![^ =]){re.escape(_loosely(str(path)))}(?![^ |;)])"
    return reaches(command, path) or bool(re.search(pattern, _loosely(command), re.I if path.drive else 0))


def starts(command: str, path: Path) -> bool:
    """Whether this file is the program that the command runs, and not an argument of another tool."""
    if sourcing := command_text.parse(command):
        return same_path(sourcing.launcher, path)
    before, is_named, _ = _loosely(command).lower().partition(_loosely(str(path)).lower())
    if not is_named:  # it is named through a link, if at all
        words = itertools.takewhile(
            lambda word: not same_path(word, path), quoting.split(command, quoting.client_shell())
        )
        before = "".join(f"{word} " for word in words)
    return names(command, path) and bool(_BEFORE_THE_PROGRAM.fullmatch(before))


def launcher_named(command: str) -> Path | None:
    """The program of a command that is some copy of nazar-statusline."""
    sourcing, words = command_text.parse(command), quoting.split(command, quoting.client_shell())
    return sourcing.launcher if sourcing else Path(words[-1]) if words else None


def is_from_another_machine(command: str, suffix_pattern: str) -> bool:
    """The first release named a launcher by its whole path, which a synced file brings along."""
    found = re.fullmatch(rf"exec '?(/.*/\.nazar/bin/nazar-statusline{suffix_pattern})'?", command)
    return bool(found and not os.path.exists(found[1]))


def is_wrapper(command: str) -> bool:
    """Whether the command is some copy of nazar-statusline and nothing more."""
    sourcing = command_text.parse(command)
    return bool(_WRAPPER.fullmatch(_loosely(sourcing.launcher.name if sourcing else command).replace(" (x86)", "")))


def _loosely(text: str) -> str:
    text = re.sub(r"/+(\./)*", "/", re.sub("['\"]", "", text.strip()).replace("\\", "/"))
    text = re.sub(r"(?<![^ ])(~|%USERPROFILE%)(?=/)", "$HOME", text, flags=re.IGNORECASE)
    return re.sub("['\"]", "", quoting.expand_home(text)).replace("\\", "/")
