"""What is remembered between renders: one file for each session, and one for each account's quota.

Each is a journal whose last whole line counts. Appending is as safe from a kill as replacing, at a fifth of the cost.
"""

from __future__ import annotations

from nazar_statusline.core import quota
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.reading import Reading
from nazar_statusline.core.session import SessionState
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.captures import Capture

_LONGEST_JOURNAL = 16 * 1024


def _latest(path: str) -> dict[str, object] | None:
    rest, _ = files.read_tail(path, _LONGEST_JOURNAL) or (b"", 0)
    while rest:
        rest, _, line = rest.rpartition(b"\n")
        entry = codec.parse_object(line)
        if entry and entry.get("schemaVersion") == files.SCHEMA_VERSION:
            return entry
    return None


def _save(path: str, entry: dict[str, object]) -> None:
    line = b"\n" + codec.encode({"schemaVersion": files.SCHEMA_VERSION, **entry})
    is_full = (files.size(path) or 0) + len(line) > _LONGEST_JOURNAL
    (files.write if is_full else files.append)(path, line)


def _session_path(home: Home, session_id: str | None) -> str:
    return f"{home.sessions}/{session_file(session_id, '.jsonl')}"


def load_session(home: Home, session_id: str | None) -> SessionState:
    state = SessionState(session_id)
    state.restore(_latest(_session_path(home, session_id)))
    return state


def save_session(home: Home, state: SessionState) -> None:
    _save(_session_path(home, state.session_id), state.dump())


def load_quota(home: Home, account: str) -> list[quota.QuotaWindow] | None:
    """None if no session of this account has rendered. Windows that have reset are still listed."""
    saved = _latest(f"{home.accounts}/{account}.jsonl")
    return None if saved is None else quota.reported(saved.get("windows"))


def save_quota(home: Home, account: str, windows: list[quota.QuotaWindow]) -> None:
    _save(f"{home.accounts}/{account}.jsonl", {"windows": quota.dump(windows)})


def figures_of(home: Home, capture: Capture, options: Options, now: float) -> tuple[Figures, SessionState]:
    """A reader's view. The capture is applied once more, in case a kill or another wrapper left the state behind."""
    reading = Reading(capture.payload)
    state = load_session(home, capture.session_id)
    state.advance(reading, [], options.compact_min, now)
    shared = load_quota(home, state.account) if state.account and state.account.isalnum() else None
    if shared is None:
        shared = quota.merge([], reading.quota, None, True, capture.updated_at or now)
    return Figures(reading, state, shared, options, now), state
