"""Which files in our folder we can show that we wrote. Only those are ever deleted or replaced.

`NAZAR_HOME` may be a folder that is in use, so a name is no proof: the content has to be ours too.
"""

from __future__ import annotations

from nazar_statusline.system import files, timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

MARKER = ".made-by-nazar-statusline"  # install.py lists in it what it has put into a folder
_HEAD_BYTES = 160
_LOCKS = (".lock", ".append-lock")


def _head(path: str) -> bytes | None:
    """Return how a file begins, less white space and what a crash leaves. None if it is no regular file."""
    try:
        return files.read_at(path, 0, _HEAD_BYTES).translate(None, b" \r\n\0")
    except OSError:
        return None


def _begins_with(path: str, opening: bytes) -> bool:
    """Return whether a file begins so. One that was cut short within those bytes does."""
    head = _head(path)
    return head is not None and opening.startswith(head[: len(opening)])


def is_state(path: str) -> bool:
    """Return whether this is a record, a journal or a note of ours."""
    return path.endswith((".json", ".jsonl", ".plugin")) and _begins_with(path, b'{"schemaVersion":')


def is_result(path: str) -> bool:
    """Return whether this is a cached result, which is named by its kind and a digest."""
    digest = path.rpartition("-")[2].partition(".")[0]
    return len(digest) == 12 and not digest.strip("0123456789abcdef") and _head(path) is not None


def is_capture(path: str) -> bool:
    """Return whether we captured this payload. Other tools keep theirs in the same folder."""
    return path.endswith(".json") and b'"wrapper":"nazar-statusline/' in (_head(path) or b"")


def is_day_log(path: str) -> bool:
    day, _, suffix = path.rpartition("/")[2].partition(".")
    return suffix == "jsonl" and timestamps.read(f"{day}T00:00:00Z") is not None and _begins_with(path, b'{"v":')


def is_error_log(path: str) -> bool:
    return timestamps.read((_head(path) or b"")[: len("2026-03-01T12:00:00Z")].decode("latin-1")) is not None


def is_crash_log(path: str) -> bool:
    return _begins_with(path, b"nazar-statusline")


def is_lock(path: str) -> bool:
    return path.rpartition("/")[2] in _LOCKS and files.regular_size(path) == 0


def writer_of_temporary(name: str) -> int | None:
    """Return the id of the process that made this temporary file, or None if it is none of ours."""
    writer = name.removeprefix(".").removeprefix("nazar-").removesuffix(files.TEMPORARY_SUFFIX)
    if name.startswith(".") and name.endswith(files.TEMPORARY_SUFFIX) and writer.isascii() and writer.isdecimal():
        return int(writer)
    return None


def within(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in sorted(files.names(folder))]


def program_folder(home: Home, name: str) -> str:
    """Return where install.py keeps `venv`, `source` or `python`. It takes a longer name if that one is the user's."""
    longer = f"{home.root}/nazar-statusline-{name}"
    if files.size(f"{longer}/{MARKER}") is None:
        return f"{home.root}/{name}"
    return longer
