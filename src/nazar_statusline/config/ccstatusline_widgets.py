"""ccstatusline's widgets, and the segment of ours that is nearest to each."""

from typing import Any

Widget = dict[str, Any]

# The segment, and the label that the widget has unless it is raw.
_PLAIN: dict[str, tuple[str, str]] = {
    "model": ("model", "Model:"),
    "output-style": ("style", "Style:"),
    "version": ("version", "Version:"),
    "thinking-effort": ("effort", "Thinking:"),
    "vim-mode": ("vim", ""),
    "session-name": ("session", "Session:"),
    "session-cost": ("cost", "Cost:"),
    "session-clock": ("duration", "Session:"),
    "claude-session-id": ("field:session_id", "Session ID:"),
    "context-length": ("context:tokens", "Ctx:"),
    "context-window": ("context:window", "Window:"),
    "context-percentage": ("context:percent", "Ctx:"),
    "context-percentage-usable": ("context:percent", "Ctx:"),
    "context-bar": ("context:bar", "Context:"),
    "compaction-counter": ("compactions", ""),
    "session-usage": ("5h:plain", "Session:"),
    "weekly-usage": ("7d:plain", "Weekly:"),
    "reset-timer": ("5h:countdown", "Session:"),
    "weekly-reset-timer": ("7d:countdown", "Weekly:"),
    "block-timer": ("5h:countdown", "Block:"),
    "cache-timer": ("cache", "Cache:"),
    "cache-hit-rate": ("cache", "Cache:"),
    "cache-read": ("field:context_window.current_usage.cache_read_input_tokens", "Cache read:"),
    "cache-write": ("field:context_window.current_usage.cache_creation_input_tokens", "Cache write:"),
    "tokens-input": ("tokens:input", "In:"),
    "tokens-output": ("tokens:output", "Out:"),
    "tokens-cached": ("tokens:cached", "Cached:"),
    "tokens-total": ("tokens", "Total:"),
    "current-working-dir": ("path:full", "cwd:"),
    "git-root-dir": ("folder", ""),
    "git-branch": ("branch", "⎇"),
    "git-review": ("pr", ""),
    "git-pr": ("pr", ""),
    "git-origin-owner": ("field:workspace.repo.owner", ""),
    "git-origin-repo": ("field:workspace.repo.name", ""),
    "git-origin-owner-repo": ("repo", ""),
    "git-worktree": ("worktree", "worktree"),
    "worktree-mode": ("worktree", "worktree"),
    "worktree-name": ("worktree", ""),
    "worktree-branch": ("field:worktree.branch", ""),
    "worktree-original-branch": ("field:worktree.original_branch", ""),
    "git-changes": ("changes", ""),
    "git-insertions": ("changes:added", ""),
    "git-deletions": ("changes:removed", ""),
    "flex-separator": ("fill", ""),
}
# One segment of ours says all of these.
_GIT_STATE = ("status", "staged", "unstaged", "untracked", "clean-status", "ahead-behind", "conflicts")
_GIT_FILES = ("staged-files", "unstaged-files", "untracked-files")
_PLAIN |= {f"git-{name}": ("git", "") for name in (*_GIT_STATE, *_GIT_FILES)}

ROUGH = {
    "block-timer": "the time to the reset, not the time since the start",
    "context-percentage-usable": "the client's own percentage of the real window, not one of 80% of it",
    **{f"git-{name}": "a mark, not a count of files" for name in _GIT_FILES},
}


def nearest(widget: Widget) -> tuple[str, str] | None:
    """The segment with its words, and the widget's label. None if we have no counterpart."""
    kind, metadata = widget["type"], widget["metadata"]
    if kind == "custom-command":
        return (f"command:{widget['commandPath']}", "") if _has(widget, "commandPath") else None
    if kind in ("custom-text", "custom-symbol"):
        key = "customText" if kind == "custom-text" else "customSymbol"
        return (f"text:{widget[key]}", "") if _has(widget, key) else None
    if kind not in _PLAIN:
        return None
    segment, label = _PLAIN[kind]
    name, _, argument = segment.partition(":")
    words, is_bar = argument.split(), str(metadata.get("display", "")).startswith(("progress", "slider"))
    if name in ("5h", "7d") and kind.endswith("-timer"):
        words = ["clock"] if metadata.get("absolute") == "true" else words
    elif name in ("5h", "7d", "context"):
        words += ["bar"] * (is_bar and "bar" not in words) + ["left"] * (
            "true" in (metadata.get("inverse"), metadata.get("invert"))
        )
    elif name == "path" and (metadata.get("segments") or metadata.get("fishStyle") == "true"):
        return "folder" if metadata.get("segments") == "1" else "path", label
    return f"{name}:{' '.join(words)}".removesuffix(":"), label


def _has(widget: Widget, key: str) -> bool:
    return isinstance(widget.get(key), str) and bool(widget[key].strip())
