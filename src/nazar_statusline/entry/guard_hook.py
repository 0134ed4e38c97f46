"""One call of the context guard. Whatever happens, it exits 0."""

from __future__ import annotations

import time

from nazar_statusline.config.load import load
from nazar_statusline.core import guard
from nazar_statusline.core.figures import is_recent
from nazar_statusline.core.values import at, digest, string
from nazar_statusline.entry import output, stdin
from nazar_statusline.sessions.replay import age_of, replayed
from nazar_statusline.store import captures
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import codec, files
from nazar_statusline.system.calls import getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures

_SUBJECTS_REMEMBERED = 200
PROMPT_EVENT, TOOL_EVENT, BATCH_EVENT = EVENTS = ("UserPromptSubmit", "PostToolUse", "PostToolBatch")


def run(installed_in: str | None = None) -> None:
    """Answer one hook event, and exit."""
    home = Home(installed_in)
    with Logged(home, "hook"):
        event = stdin.receive()[1] or {}
        name = event.get("hook_event_name")
        session_id = string(event.get("session_id"))
        if name in EVENTS and session_id:
            notices = _claim(home, session_id, _notices(home, session_id, event))
            if message := " ".join(notice.sentence for notice in notices):
                for_model = {"hookEventName": name, "additionalContext": message}
                output.write(codec.encode({"systemMessage": message, "hookSpecificOutput": for_model}).decode() + "\n")
    output.finish()


def _notices(home: Home, session_id: str, event: dict[str, object]) -> list[guard.Notice]:
    now = time.time()
    options = load(home, save_cache=True)
    capture = captures.find(home, session_id)
    if capture is None:
        return []
    outcome, _ = replayed(home, capture, options, now)
    pid = getenv("CLAUDE_PID")
    processes = outcome.state.processes
    outcome.process = next((process for process in processes if pid and process.pid == pid), processes[0])
    figures = outcome.figures()
    agent = string(event.get("agent_id"))
    # A subagent has a context of its own, and the capture is its parent's.
    if agent:
        about_context = []
    else:
        about_context = guard.context_notices(figures, options.guard_context, options.guard_context_message)
    if (
        about_context
        and not is_recent(age_of(capture, outcome.state, now), options)
        and _may_have_changed(figures, event)
    ):
        about_context = []
    return about_context + guard.quota_notices(figures, options.guard_quota, options.guard_quota_message, agent)


def _may_have_changed(figures: Figures, event: dict[str, object]) -> bool:
    """Return whether the capture may be behind.

    A context changes only with a response or a compaction, however long the user or a tool has paused.
    """
    path = figures.payload.transcript_path
    process = figures.process
    if path and files.regular_size(path) is not None:
        from nazar_statusline.transcript import tail

        return tail.has_changed_context(path, process.transcript_size, figures.tokens)
    # A tool follows a response, and had that been rendered, we would know its prompt.
    is_known_prompt = digest(string(event.get("prompt_id")) or "") in process.progress.prompts[-1:]
    return event.get("hook_event_name") != PROMPT_EVENT and not is_known_prompt


def _claim(home: Home, session_id: str, notices: list[guard.Notice]) -> list[guard.Notice]:
    """Return the notices not yet given, and mark them as given. Tools run in parallel, and so do their hooks."""
    if not notices:
        return []
    path = f"{home.guards}/{session_file(session_id)}"
    with files.Lock(home.guards) as lock:
        lock.wait_for(session_id)
        saved = at(files.read_versioned(path), "said")
        said = saved if isinstance(saved, dict) else {}
        due = [notice for notice in notices if not notice.is_among(said)]
        if due:
            said |= {notice.subject: notice.dump() for notice in due}
            for oldest_agent in [subject for subject in said if "@" in subject][:-_SUBJECTS_REMEMBERED]:
                del said[oldest_agent]
            files.write_versioned(path, {"said": said})
    return due
