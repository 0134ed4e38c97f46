"""Paths are strings with forward slashes, which Windows takes too."""

from __future__ import annotations

from nazar_statusline.system.calls import WINDOWS, getenv, os


def absolute(path: str) -> str:
    """One spelling for a path: `~` expanded, and no `.`, `..`, doubled or final slash."""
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


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def _user_home() -> str:
    if home := getenv("HOME"):
        return home
    from os.path import expanduser

    return expanduser("~")
