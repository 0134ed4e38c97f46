"""Telling whether a command in the settings is ours, however its path is spelled."""

import os
import re
from pathlib import Path

from nazar_statusline.client import quoting
from nazar_statusline.install import command_text

# What can stand before a program without being another tool.
_PREFIX = re.compile(
    r"""
    (?:
        (?: \w+=\S*               # a variable
          | exec | env | & | \.   # a shell's own ways to run a file
          | (?:\S*/)?(?:ba)?sh    # a shell
        )[ ]+
    )*
    (?: .*python[\w.]*[ ]-i[ ]-s[ ] )?   # the interpreter of a launcher on Windows
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ANY_COPY_OF_OURS = re.compile(
    r"""
    [^|;(<>]*?                      # a prefix or a folder, with no second command in it
    (?<![^/ ]) nazar[-_]statusline  # our name, at the start of a word or of a file's name
    (-[0-9a-f]{16})?                # the key of a further config dir
    (\.exe|\.py)?
    ([ ]-\S+)*                      # flags
    """,
    re.IGNORECASE | re.VERBOSE,
)


def same_path(first: str | Path, second: str | Path) -> bool:
    try:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
    except ValueError:  # a NUL character
        return False


def resolves_to(command: str, path: Path) -> bool:
    """Return whether the client's shell will find this file among the command's words."""
    return any(os.path.isabs(word) and same_path(word, path) for word in _words(command))


def mentions(command: str, path: Path) -> bool:
    """Return whether the command means this file, even in a spelling that cannot run, or as another tool's argument."""
    if resolves_to(command, path):
        return True
    as_a_whole_word = rf"(?<![^ =]){re.escape(_normalized(str(path)))}(?![^ |;)])"
    flags = re.IGNORECASE if path.drive else re.NOFLAG
    return re.search(as_a_whole_word, _normalized(command), flags) is not None


def runs(command: str, path: Path) -> bool:
    """Return whether this file is the program that the command runs, and not an argument of another tool."""
    sourcing = command_text.parse(command)
    if sourcing:
        return same_path(sourcing.launcher, path)
    return mentions(command, path) and _PREFIX.fullmatch(_text_before(path, command)) is not None


def launcher_in(command: str) -> Path | None:
    """Return the launcher of a command that is some copy of nazar-statusline."""
    sourcing = command_text.parse(command)
    if sourcing:
        return sourcing.launcher
    words = _words(command)
    if not words:
        return None
    return Path(words[-1])


def is_from_another_machine(command: str, suffix_pattern: str) -> bool:
    """Return whether the command names a launcher that is not here by its whole path, as the first release did.

    A synced settings file brings such a command along.
    """
    found = re.fullmatch(rf"exec '?(/.*/\.nazar/bin/nazar-statusline{suffix_pattern})'?", command)
    return found is not None and not os.path.exists(found[1])


def is_any_copy_of_ours(command: str) -> bool:
    """Return whether the command is some copy of nazar-statusline and nothing more."""
    sourcing = command_text.parse(command)
    if sourcing:
        command = sourcing.launcher.name
    command = _normalized(command).replace(" (x86)", "")  # this bracket begins no subshell
    return _ANY_COPY_OF_OURS.fullmatch(command) is not None


def _words(command: str) -> list[str]:
    return quoting.split(command, quoting.client_shell())


def _text_before(path: Path, command: str) -> str:
    """Return what the command has before this file, whether it spells the file out or names a link to it."""
    before, spelled_out, _ = _normalized(command).lower().partition(_normalized(str(path)).lower())
    if spelled_out:
        return before
    before = ""
    for word in _words(command):
        if same_path(word, path):
            break
        before += f"{word} "
    return before


def _normalized(text: str) -> str:
    """Return a command or path without quotes, with plain slashes, and with the home folder spelled out."""
    text = _with_plain_characters(text.strip())
    text = re.sub(r"/+(\./)*", "/", text)
    text = re.sub(r"(?<![^ ])(~|%USERPROFILE%)(?=/)", "$HOME", text, flags=re.IGNORECASE)
    return _with_plain_characters(quoting.expand_home(text))


def _with_plain_characters(text: str) -> str:
    return re.sub("['\"]", "", text).replace("\\", "/")
