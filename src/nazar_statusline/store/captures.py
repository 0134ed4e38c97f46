"""The latest payload of each session, in the envelope that the Nazar tools read.

What the plugin reports of a session without a status line has the same form, in a folder that only we read.
"""

from __future__ import annotations

from nazar_statusline import __version__
from nazar_statusline.core.values import string
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import codec, files, timestamps

FROM_PLUGIN = "reported_by_plugin"
_LARGEST_CAPTURE = files.LARGEST_INPUT + 4096


class Capture:
    __slots__ = ("is_from_plugin", "payload", "session_id", "updated_at")

    def __init__(self, session_id: str | None, updated_at: float | None, payload: dict[str, object]) -> None:
        self.session_id = session_id
        self.updated_at = updated_at
        self.payload = payload
        self.is_from_plugin = payload.get(FROM_PLUGIN) is True


def write(folder: str, session_id: str | None, payload: bytes, now: float) -> None:
    envelope = {
        "schemaVersion": files.SCHEMA_VERSION,
        "updatedAt": timestamps.write(now),
        "wrapper": f"nazar-statusline/{__version__}",
        "sessionId": session_id,
    }
    document = codec.encode(envelope)[:-1] + b',"payload":' + codec.trim(payload) + b"}\n"
    files.write(f"{folder}/{session_file(session_id)}", document)


def read(path: str) -> Capture | None:
    envelope = files.read_versioned(path, _LARGEST_CAPTURE) or {}
    payload = envelope.get("payload")
    if not isinstance(payload, dict):
        return None
    session_id = string(envelope.get("sessionId")) or string(payload.get("session_id"))
    return Capture(session_id, timestamps.read(envelope.get("updatedAt")), payload)


def find(home: Home, session_id: str) -> Capture | None:
    found = (read(f"{folder}/{session_file(session_id)}") for folder in (home.captures, home.headless))
    own = [capture for capture in found if capture and capture.session_id == session_id]
    return max(own, key=lambda capture: capture.updated_at or 0, default=None)


def paths(home: Home) -> list[str]:
    return [
        f"{folder}/{name}"
        for folder in (home.captures, home.headless)
        for name in files.names(folder)
        if name.endswith(".json") and name.lower() != "chain.json"
    ]


def latest_paths(home: Home) -> list[str]:
    return sorted(paths(home), key=lambda path: files.modified_at(path) or 0, reverse=True)
