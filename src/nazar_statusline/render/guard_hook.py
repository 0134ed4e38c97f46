"""One call of the context guard. Whatever happens, it exits 0."""

from __future__ import annotations

import time

from nazar_statusline.core import guard
from nazar_statusline.core.figures import is_recent
from nazar_statusline.core.values import at, string
from nazar_statusline.options.load import load
from nazar_statusline.render import output, stdin
from nazar_statusline.store import captures, state
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import codec, files

EVENTS = ("UserPromptSubmit", "PostToolUse")


def run(installed_in: str | None = None) -> None:
    """Does not return."""
    home = Home(installed_in)
    with Logged(home, "hook"):
        event = stdin.receive()[1] or {}
        name, session_id = event.get("hook_event_name"), string(event.get("session_id"))
        if name in EVENTS and session_id:
            notices = _claim(home, session_id, _notices(home, session_id, in_subagent=bool(event.get("agent_id"))))
            if message := " ".join(notice.sentence for notice in notices):
                for_model = {"hookEventName": name, "additionalContext": message}
                output.write(codec.encode({"systemMessage": message, "hookSpecificOutput": for_model}).decode() + "\n")
    output.finish()


def _notices(home: Home, session_id: str, in_subagent: bool) -> list[guard.Notice]:
    now, options, capture = time.time(), load(home, save_cache=True), captures.find(home, session_id)
    if capture is None or not is_recent(capture.age(now), options):
        return []
    figures, _ = state.figures_of(home, capture, options, now)
    # A subagent has a context of its own, and the capture is its parent's.
    return ([] if in_subagent else guard.context_notices(figures, options)) + guard.quota_notices(figures, options)


def _claim(home: Home, session_id: str, notices: list[guard.Notice]) -> list[guard.Notice]:
    """Those not yet said, now marked as said. Tools run in parallel, and so do their hooks."""
    if not notices:
        return []
    path = f"{home.guards}/{session_file(session_id)}"
    with files.Lock(home.guards):
        saved = at(files.read_versioned(path), "said")
        said = saved if isinstance(saved, dict) else {}
        due = [notice for notice in notices if not notice.is_among(said)]
        if due:
            files.write_versioned(path, {"said": said | {notice.subject: notice.dump() for notice in due}})
    return due
