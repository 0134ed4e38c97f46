"""How the output of git and of the user's own command is read."""

from __future__ import annotations

from nazar_statusline.core.values import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Answer = dict[str, object]
    Reader = Callable[[bytes], Answer]

_LONGEST_LINE = 4096


def read_status(output: bytes) -> Answer:
    headers = {}
    kinds = []
    for line in output.decode(errors="replace").split("\n"):
        if line.startswith("# "):
            name, _, value = line[2:].partition(" ")
            headers[name] = value
        elif line[1:2] == " ":  # and no warning
            kinds.append(line[0])
    ahead, _, behind = headers.get("branch.ab", "+0 -0").partition(" ")
    head = headers.get("branch.head")
    return {
        "branch": text(headers.get("branch.oid", "")[:7] if head == "(detached)" else head),
        "operation": text(headers.get("operation")),
        "is_dirty": bool(kinds),
        "conflicts": kinds.count("u"),
        "ahead": _count(ahead),
        "behind": _count(behind),
    }


def read_changes(output: bytes) -> Answer:
    """Parse " 2 files changed, 12 insertions(+), 3 deletions(-)"."""
    parts = [part.split() for part in output.decode(errors="replace").rstrip().rpartition("\n")[2].split(",")]
    counts = {words[1][:6]: _count(words[0]) for words in parts if len(words) > 1}
    return {"added": counts.get("insert", 0), "removed": counts.get("deleti", 0)}


def read_failure(output: bytes) -> str | None:
    """Return git's reason, without the advice that may follow."""
    lines = output.decode(errors="replace").splitlines()
    errors = [line for line in lines if line.startswith(("fatal:", "error:"))]
    if not lines:
        return None
    return text((errors or lines)[0])


def read_first_line(output: bytes) -> Answer:
    return {"line": output.lstrip(b"\r\n").partition(b"\n")[0][:_LONGEST_LINE].decode(errors="replace")}


def _count(written: str) -> int:
    digits = written.lstrip("+-")
    if not digits.isdecimal():
        return 0
    return int(digits)
