"""Paths are strings with forward slashes, which Windows takes too."""

from __future__ import annotations

from nazar_statusline.system.calls import WINDOWS, getenv, os

_MOST_LINKS = 40


def absolute(path: str) -> str:
    """Return one spelling for a path: `~` expanded, and no `.`, `..`, doubled or final slash."""
    if WINDOWS:
        return os.path.abspath(os.path.expanduser(path)).replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        path = _user_home() + path[1:]
    parts: list[str] = []
    for part in (path if path.startswith("/") else f"{os.getcwd()}/{path}").split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)


def real(path: str) -> str:
    """Return a path with symbolic links resolved. A loop of them is left as it is."""
    if WINDOWS:
        return os.path.realpath(path).replace("\\", "/")
    resolved = ""
    links_left = _MOST_LINKS
    rest = absolute(path).split("/")[1:]
    while rest:
        candidate = f"{resolved}/{rest.pop(0)}"
        try:
            target = os.readlink(candidate) if links_left else None
        except (OSError, ValueError):
            target = None
        if target is None:
            resolved = candidate
        else:
            if not target.startswith("/"):
                target = f"{resolved}/{target}"
            rest = absolute(target).split("/")[1:] + rest
            resolved = ""
            links_left = links_left - 1
    return resolved


def under_home(path: str) -> str | None:
    """Return `/home/me/work` as `~/work`, or None if it lies elsewhere."""
    home = absolute("~")
    if home != "/" and (path + "/").startswith(home + "/"):
        return "~" + path.removeprefix(home)
    return None


def find_program(name: str) -> str | None:
    """Search the PATH. Unlike the usual search it never looks in the working directory, which is the user's project."""
    for folder in (getenv("PATH") or "").split(";" if WINDOWS else ":"):
        is_absolute = folder[1:2] == ":" if WINDOWS else folder.startswith("/")
        if is_absolute and os.access(f"{folder}/{name}", os.X_OK):
            return f"{folder}/{name}"
    return None


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def _user_home() -> str:
    if home := getenv("HOME"):
        return home
    from os.path import expanduser

    return expanduser("~")
