"""What git's own files say of a folder, without running git."""

from __future__ import annotations

from nazar_statusline.core.values import LONGEST_PATH, digest, last_part, text
from nazar_statusline.system import files, paths

_LARGEST_FILE = 4096
_CLIENT_WORKTREES = "/.claude/worktrees/"
_REFTABLE_HEAD = "ref: refs/heads/.invalid"  # a stand-in, since that layout keeps references in tables
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Repository:
    """One work tree. `subfolder` is the way from its root to where it was looked for, such as "/api"."""

    def __init__(self, root: str, subfolder: str) -> None:
        self.root = root
        self.subfolder = subfolder
        self.git_dir = f"{root}/.git"
        if link := _read(self.git_dir).removeprefix("gitdir: "):  # a linked worktree or a submodule
            is_absolute = link.startswith("/") or link[1:2] == ":"
            self.git_dir = paths.absolute(link if is_absolute else f"{root}/{link}")

    def branch(self) -> str | None:
        """Return the branch, or the short commit of a detached head. A layout that cannot be read gives None."""
        head = _read(f"{self.git_dir}/HEAD")
        if head.startswith("ref: refs/heads/") and head != _REFTABLE_HEAD:
            return text(head.removeprefix("ref: refs/heads/"))
        for rebase in ("rebase-merge", "rebase-apply"):  # it detaches the head, and notes where from
            if (rebased := _read(f"{self.git_dir}/{rebase}/head-name")).startswith("refs/heads/"):
                return text(rebased.removeprefix("refs/heads/"))
        if len(head) in (40, 64) and not head.strip("0123456789abcdef"):
            return head[:7]
        return None

    def operation(self) -> str | None:
        """Return what has been begun and not finished, such as a rebase."""
        return next(
            (name for file, name in _OPERATIONS.items() if files.size(f"{self.git_dir}/{file}") is not None), None
        )

    def operations_to_ask_about(self) -> dict[str, str]:
        """Return those that may be under way, but whose references only git can read.

        Each leaves a message to commit.
        """
        may_be_hidden = _read(f"{self.git_dir}/HEAD") == _REFTABLE_HEAD and files.size(f"{self.git_dir}/MERGE_MSG")
        if not may_be_hidden:
            return {}
        return {"cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}

    def version(self) -> str:
        """Return a stamp that changes with a commit, a checkout, a fetch or `git add`, but not with an edit."""
        names = ("HEAD", "index", "FETCH_HEAD", "logs/HEAD")
        return repr([files.modified_at(f"{self.git_dir}/{name}") for name in names])

    def main_root(self) -> str:
        """Return the root of the repository, or for a linked worktree of the one that it was added to."""
        shared, is_linked, _ = self.git_dir.rpartition("/worktrees/")
        if not is_linked or self.git_dir == f"{self.root}/.git":
            return self.root
        return paths.parent(shared) if last_part(shared).startswith(".") else shared  # as `.git` and `.bare` do


class Project:
    """The worktrees of a repository are one project, and two folders of one name are two. `key` tells them apart."""

    def __init__(self, folder: str, repository: Repository | None) -> None:
        folder = folder.replace("\\", "/").rstrip("/") or folder
        if repository:
            folder = repository.main_root() + repository.subfolder
        folder = folder.partition(_CLIENT_WORKTREES)[0]  # known by its place, even once it has been removed
        self.name = text(last_part(folder))
        self.key = digest(folder)


def repository_of(folder: str | None) -> Repository | None:
    if not folder or len(folder) > LONGEST_PATH:
        return None
    root = start = paths.real(folder)
    while root and files.size(f"{root}/.git") is None:
        root = paths.parent(root)
    if not root:
        return None
    return Repository(root, start.removeprefix(root))


def _read(path: str) -> str:
    return (files.read(path, _LARGEST_FILE) or b"").decode("utf-8", "surrogateescape").strip()
