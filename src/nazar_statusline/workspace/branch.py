"""The current branch, read from git's own files."""

from __future__ import annotations

from nazar_statusline.core.values import text
from nazar_statusline.system import files
from nazar_statusline.system.paths import absolute, parent

_LARGEST_FILE = 4096


def branch(folder: str) -> str | None:
    """The branch, or the short commit of a detached head. A layout that cannot be read gives None."""
    folder = absolute(folder)
    while folder and files.size(f"{folder}/.git") is None:
        folder = parent(folder)
    git_dir = f"{folder}/.git"
    if link := _read(git_dir).removeprefix("gitdir: "):  # a linked worktree or a submodule
        git_dir = link if link.startswith("/") or link[1:2] == ":" else f"{folder}/{link}"
    head = _read(f"{git_dir}/HEAD")
    if head.startswith("ref: refs/heads/"):
        name = head.removeprefix("ref: refs/heads/")
        return None if name == ".invalid" else text(name)  # the reftable layout keeps this stand-in
    return head[:7] if len(head) in (40, 64) and not head.strip("0123456789abcdef") else None


def _read(path: str) -> str:
    return (files.read(path, _LARGEST_FILE) or b"").decode("utf-8", "surrogateescape").strip()
