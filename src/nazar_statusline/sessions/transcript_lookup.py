"""Which transcript a user means."""

import os
import unicodedata
from pathlib import Path

from nazar_statusline.client import profile
from nazar_statusline.core.values import string, text
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshots
from nazar_statusline.system import codec, files
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor


def find_transcript(wanted: str | None, config_dir: str | None) -> str | None:
    """Return the path of the transcript that a user means.

    `wanted` is a path, a session's id or name, or the start of an id. Raises Ambiguous.
    """
    if wanted and files.regular_size(wanted) is not None and (wanted.endswith(paths.SUFFIX) or os.sep in wanted):
        return Path(wanted).absolute().as_posix()
    snapshots = Snapshots(config_dir)
    current = os.environ.get("CLAUDE_CODE_SESSION_ID")
    if config_dir:
        folders = [profile.config_dir(config_dir)]
    else:
        folders = list(snapshots.config_dirs.values())
    if not wanted and not current:
        return _latest_of_this_folder(snapshots, folders)
    oldest_first = sorted((path for folder in folders for path in paths.of_sessions(folder)), key=_modified_at)
    known = {paths.session_id_of(path): path for path in oldest_first}
    if path := known.get(wanted or current or ""):
        return path
    snapshot = snapshots.find(wanted)
    started = sorted(session_id for session_id in known if wanted and session_id.startswith(wanted))
    is_by_prefix = not snapshot or (snapshot.session_id != wanted and snapshot.session_id in started)
    if is_by_prefix and len(started) > 1:
        raise Ambiguous(wanted or "", [text(session_id) or "" for session_id in started])
    if snapshot:
        path = snapshot.figures.payload.transcript_path
        if path and files.regular_size(path) is not None:
            return path
        return known.get(snapshot.session_id or "")
    if not started:
        return None
    return known[started[0]]


def _latest_of_this_folder(snapshots: Snapshots, config_dirs: list[str]) -> str | None:
    """Return the latest transcript of this folder, or of the nearest above it: in its repository, short of the home."""
    payloads = [snapshot.figures.payload for snapshot in snapshots.latest(100)]
    here = Path(unicodedata.normalize("NFC", os.getcwd()))  # as the client spells it
    for folder in (here, *(parent for parent in here.parents if not Path.home().is_relative_to(parent))):
        named_alike = [path for config_dir in config_dirs for path in paths.of_sessions(config_dir, str(folder))]
        captured = [payload.transcript_path or "" for payload in payloads if Path(payload.project_dir or "") == folder]
        for path in sorted(filter(files.regular_size, {*named_alike, *captured}), key=_modified_at, reverse=True):
            if path in captured or not _is_of_a_namesake(path, folder):
                return path
        if (folder / ".git").exists():
            break
    return None


def _is_of_a_namesake(path: str, folder: Path) -> bool:
    """Return whether it was started in another folder that the client gives the same name."""
    file = files.version(path)
    try:
        chunks = Cursor().read_on(file) if file else ()
        records = (codec.parse_object(line, strict=False) or {} for lines in chunks for line in lines)
        started_in = next(filter(None, (string(record.get("cwd")) for record in records)), str(folder))
    except OSError:
        return False  # whoever goes on to read it says why that fails
    return Path(started_in) != folder and paths.folder_name(started_in) == paths.folder_name(str(folder))


def _modified_at(path: str) -> float:
    return files.modified_at(path) or 0
