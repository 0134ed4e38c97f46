"""ccstatusline's widgets: the segment of ours that is nearest to each, and how the two differ."""

from typing import NamedTuple

from nazar_statusline.config.ccstatusline.settings import Widget


class Counterpart(NamedTuple):
    """Our segment for one of its widgets.

    `label` is what the widget has before it unless it is raw, and `colour` what it has unless one is set.
    """

    segment: str
    label: str
    colour: str
    differences: tuple[str, ...] = ()


_COUNT = "counts are written like 54k, not 54.0k"
_PERCENT = "percentages are whole: 37%, not 37.0%"
_TIME = "times are rounded, and written like 2h10m, not 2hr 10m"
_NO_FILLER = "shows nothing when there is nothing to show, not a zero or a filler such as `no git`"
_REAL_WINDOW = "goes by the real window, which can be smaller than the model's"
_WARNS = "takes the warning colours as it fills"
_SUBAGENTS = "includes the subagents' tokens"
_NO_SHARE = "shows the count without its percentage"
_BAR = "the bar has our own width and look"
_FROM_PAYLOAD = "comes from the client, which does not always send it"
_LINKED_ONLY = "shows a linked worktree's name, and nothing in the main one"
_GIT_MARKS = "become one segment, with our marks and no counts of files"

_WIDGETS = {
    "model": Counterpart("model:short", "Model:", "cyan"),
    "output-style": Counterpart("style", "Style:", "cyan"),
    "version": Counterpart("version", "", "brightBlack"),
    "thinking-effort": Counterpart("effort", "Thinking:", "magenta", (_FROM_PAYLOAD,)),
    "vim-mode": Counterpart("vim", "", "green", ("shows the mode's whole name",)),
    "session-name": Counterpart("session", "Session:", "cyan", (_FROM_PAYLOAD,)),
    "session-cost": Counterpart("cost", "Cost:", "green"),
    "session-clock": Counterpart("duration", "Session:", "yellow", (_TIME,)),
    "claude-session-id": Counterpart("field:session_id", "Session ID:", "cyan"),
    "context-length": Counterpart("context:tokens", "Ctx:", "brightBlack", (_COUNT, _WARNS)),
    "context-window": Counterpart("context:window", "Win:", "brightBlack", (_COUNT, _REAL_WINDOW, _WARNS)),
    "context-percentage": Counterpart("context:percent", "Ctx Used:", "blue", (_PERCENT, _WARNS)),
    "context-percentage-usable": Counterpart(
        "context:percent", "Ctx(u) Used:", "green", ("is of the real window, not of 80% of the model's", _WARNS)
    ),
    "context-bar": Counterpart("context:bar", "Context:", "blue", (_BAR, _REAL_WINDOW, _WARNS)),
    "compaction-counter": Counterpart("compactions", "", "yellow", ("is written like ⟲2", _NO_FILLER)),
    "session-usage": Counterpart("5h:plain", "Session:", "brightBlue", (_PERCENT, _WARNS)),
    "weekly-usage": Counterpart("7d:plain", "Weekly:", "brightBlue", (_PERCENT, _WARNS)),
    "reset-timer": Counterpart("5h:timer", "Reset:", "brightBlue", (_TIME, _NO_FILLER)),
    "weekly-reset-timer": Counterpart(
        "7d:timer", "Weekly Reset:", "brightBlue", ("from two days on it counts whole days", _TIME, _NO_FILLER)
    ),
    "block-timer": Counterpart("5h:elapsed", "Block:", "yellow", (_TIME, _NO_FILLER)),
    "cache-timer": Counterpart("cache:clock", "Cache:", "brightCyan", ("shows the time of expiry, not a countdown",)),
    "cache-hit-rate": Counterpart("cache:hits", "Cache Hit:", "green", (_PERCENT, _NO_FILLER)),
    "cache-read": Counterpart("cache:read", "Cache Read:", "green", (_COUNT, _NO_SHARE, _NO_FILLER)),
    "cache-write": Counterpart("cache:written", "Cache Write:", "yellow", (_COUNT, _NO_SHARE, _NO_FILLER)),
    "tokens-input": Counterpart("tokens:input", "In:", "blue", (_COUNT, _SUBAGENTS)),
    "tokens-output": Counterpart("tokens:output", "Out:", "white", (_COUNT, _SUBAGENTS)),
    "tokens-cached": Counterpart("tokens:cached", "Cached:", "cyan", (_COUNT, _SUBAGENTS)),
    "tokens-total": Counterpart("tokens", "Total:", "cyan", (_COUNT, _SUBAGENTS)),
    "current-working-dir": Counterpart("path:full", "cwd:", "blue", ("starts with ~, and is shortened our way",)),
    "git-root-dir": Counterpart("folder", "", "cyan", ("shows the current folder, not the repository's top",)),
    "git-branch": Counterpart("branch", "⎇", "magenta", (_NO_FILLER,)),
    "git-review": Counterpart("pr", "", "cyan", ("shows the number and the review, with no title", _NO_FILLER)),
    "git-origin-owner": Counterpart("field:workspace.repo.owner", "", "cyan", (_FROM_PAYLOAD,)),
    "git-origin-repo": Counterpart("field:workspace.repo.name", "", "cyan", (_FROM_PAYLOAD,)),
    "git-origin-owner-repo": Counterpart("repo", "", "cyan", (_FROM_PAYLOAD,)),
    "git-worktree": Counterpart("worktree", "𖠰", "blue", (_LINKED_ONLY,)),
    "worktree-mode": Counterpart("worktree", "⎇", "yellow", (_LINKED_ONLY,)),
    "worktree-name": Counterpart("field:worktree.name", "", "yellow"),
    "worktree-branch": Counterpart("field:worktree.branch", "", "yellow"),
    "worktree-original-branch": Counterpart("field:worktree.original_branch", "", "yellow"),
    "git-changes": Counterpart("changes", "", "yellow", ("is written like +12 -3, not (+12,-3)", _NO_FILLER)),
    "git-insertions": Counterpart("changes:added", "", "green", (_NO_FILLER,)),
    "git-deletions": Counterpart("changes:removed", "", "red", (_NO_FILLER,)),
    "flex-separator": Counterpart("fill", "", "white"),
}
_WIDGETS["git-pr"] = _WIDGETS["git-review"]
_GIT_STATE = ("status", "staged", "unstaged", "untracked", "clean-status", "ahead-behind", "conflicts")
_GIT_FILES = ("staged-files", "unstaged-files", "untracked-files")
_WIDGETS |= {f"git-{name}": Counterpart("git", "", "yellow", (_GIT_MARKS,)) for name in (*_GIT_STATE, *_GIT_FILES)}
_TEXT_KEYS = {"custom-text": "customText", "custom-symbol": "customSymbol"}


def own_text(widget: Widget) -> str | None:
    """Return what a widget of fixed text shows, with its spaces. None for any other widget."""
    if widget["type"] in _TEXT_KEYS:
        return str(widget.get(_TEXT_KEYS[widget["type"]]) or "")
    return None


def nearest(widget: Widget) -> Counterpart | None:
    """Return our counterpart of a widget, or None if we have none."""
    kind = widget["type"]
    if kind == "custom-command" and str(widget.get("commandPath") or "").strip():
        differences = ("shows its first line only, and always in its own colours",)
        found = Counterpart(f"command:{widget['commandPath']}", "", "white", differences)
    elif text := (own_text(widget) or "").strip():
        found = Counterpart(f"text:{text}", "", "white")
    elif kind in _WIDGETS:
        found = _WIDGETS[kind]
    else:
        return None
    metadata = {key: str(value) for key, value in widget["metadata"].items() if value not in ("false", "")}
    found = _with_metadata(found, kind, metadata)
    if _NO_FILLER in found.differences:
        metadata = {key: value for key, value in metadata.items() if not key.startswith("hide")}
    if isinstance(widget.get("character"), str) and kind in ("git-branch", "git-worktree"):
        found = found._replace(label=widget["character"].strip())
    elif widget.get("character"):
        metadata["character"] = widget["character"]
    unused = [*metadata, *(key for key in ("dim", "numberFormat") if widget.get(key))]
    return found._replace(differences=(*found.differences, *(f"`{key[:40]}` is left out" for key in unused)))


def _with_metadata(found: Counterpart, kind: str, metadata: dict[str, str]) -> Counterpart:
    """Adapt a counterpart to the widget's settings. Each setting that has been followed is taken out of `metadata`."""
    segment, label, colour, differences = found
    name = segment.partition(":")[0]
    if metadata.get("display") == "time":  # the usual one
        del metadata["display"]
    if kind.endswith("reset-timer") and metadata.pop("absolute", ""):
        segment = f"{segment} clock"
        differences = ("shows the local time, like 14:05", _NO_FILLER)
    elif kind.endswith(("-usage", "-percentage", "-usable")):
        if metadata.pop("display", None):
            segment = f"{segment} bar"
            differences = (*differences, _BAR)
        if metadata.pop("inverse" if name == "context" else "invert", None):
            segment = f"{segment} left"
            label = label.replace("Used", "Left")
            differences = (*differences, "says `left`, unless its label does")
    elif kind == "context-bar":
        metadata.pop("display", None)
    elif name == "cache" and kind != "cache-timer" and metadata.pop("cacheScopeSession", ""):
        segment = segment.replace("cache:", "tokens:")
        differences = (*differences, _SUBAGENTS)
    elif name == "path":
        count = metadata.pop("segments", None)
        is_fish_style = metadata.pop("fishStyle", None)
        metadata.pop("abbreviateHome", None)
        if is_fish_style:
            segment = "path"
        else:
            if count == "1":
                segment = "folder"
            else:
                segment = "path" if count else segment
    return Counterpart(segment, label, colour, differences)
