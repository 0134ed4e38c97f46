"""Sessions that have never drawn our line, as their transcripts end. On day one these are all that there are."""

from functools import lru_cache

from nazar_statusline.core.values import at
from nazar_statusline.store.captures import Capture
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript import paths, tail

MOST_LISTED = 20


def recent(config_dirs: list[str], start_of_id: str = "") -> list[Capture]:
    """Return what stands in for the captures of the latest sessions."""
    found = (path for folder in config_dirs for path in paths.of_sessions(folder))
    versions = filter(
        None, (files.version(path) for path in found if paths.session_id_of(path).startswith(start_of_id))
    )
    latest = sorted(versions, key=lambda file: -file.modified_at)[: 2 * MOST_LISTED]
    stand_ins = filter(None, (_stand_in(file.path, file.stamp) for file in latest))
    return sorted(stand_ins, key=lambda capture: -(capture.updated_at or 0))[:MOST_LISTED]


@lru_cache(4 * MOST_LISTED)
def _stand_in(path: str, stamp: str) -> Capture | None:
    response = tail.last_response(path)
    if response is None:
        return None
    session_id = paths.session_id_of(path)
    payload = {
        "session_id": session_id,
        "session_name": tail.last_title(path),
        "transcript_path": path,
        "cwd": response.get("cwd"),
        "model": dict.fromkeys(("id", "display_name"), at(response, "message", "model")),
        "worktree": {"branch": response.get("gitBranch")},
        "context_window": {"total_input_tokens": tail.last_context(path)},
    }
    return Capture(session_id, timestamps.read(response.get("timestamp")), payload)
