"""What a segment can ask of git or of the user's own command, and how each answer is read."""

from __future__ import annotations

from nazar_statusline.core.values import text
from nazar_statusline.system import paths
from nazar_statusline.system.calls import WINDOWS
from nazar_statusline.system.children.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Answer = dict[str, object]
    Reader = Callable[[bytes], Answer]

# Without the first, `status` rewrites the index. Without the second, it runs a program that the repository names.
_HARMLESS = ("--no-optional-locks", "-c", "core.fsmonitor=")
_GIT_VARIABLES: dict[str, str | None] = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "LC_ALL": "C",
    **dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")),
}
STATUS = ("status", "--porcelain=v2", "--branch")
# `git diff` rewrites the index even without optional locks. This one does not.
CHANGES = ("diff-index", "--shortstat", "--no-ext-diff", "--no-textconv", "--find-renames", "HEAD", "--")
_LONGEST_LINE = 4096


def git_job(question: tuple[str, ...], root: str, seconds: float) -> Job:
    program = paths.find_program("git.exe" if WINDOWS else "git") or "/git-is-not-installed"
    return Job([program, *_HARMLESS, *question], root, b"", _GIT_VARIABLES, seconds)


def read_status(output: bytes) -> Answer:
    headers, kinds = {}, []
    for line in output.decode(errors="replace").split("\n"):
        if line.startswith("# "):
            name, _, value = line[2:].partition(" ")
            headers[name] = value
        elif line:
            kinds.append(line[0])
    ahead, _, behind = headers.get("branch.ab", "+0 -0").partition(" ")
    head = headers.get("branch.head")
    return {
        "branch": text(headers.get("branch.oid", "")[:7] if head == "(detached)" else head),
        "is_dirty": bool(kinds),
        "conflicts": kinds.count("u"),
        "ahead": _count(ahead),
        "behind": _count(behind),
    }


def read_changes(output: bytes) -> Answer:
    """From " 2 files changed, 12 insertions(+), 3 deletions(-)"."""
    parts = [part.split() for part in output.decode(errors="replace").split(",")]
    counts = {words[1][:6]: _count(words[0]) for words in parts if len(words) > 1}
    return {"added": counts.get("insert", 0), "removed": counts.get("deleti", 0)}


def read_first_line(output: bytes) -> Answer:
    return {"line": output.lstrip(b"\r\n").partition(b"\n")[0][:_LONGEST_LINE].decode(errors="replace")}


def _count(written: str) -> int:
    digits = written.lstrip("+-")
    return int(digits) if digits.isdecimal() else 0
