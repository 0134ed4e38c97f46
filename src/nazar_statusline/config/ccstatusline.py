"""Turn ccstatusline's settings into the nearest options of ours."""

import json
import math
import re
import shlex
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nazar_statusline.config import entries
from nazar_statusline.config.ccstatusline_widgets import ROUGH, Widget, nearest
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at, clean, number, typed_number, whole
from nazar_statusline.line.paint.themes import THEMES
from nazar_statusline.system import files

USUAL_PATH = "~/.config/ccstatusline/settings.json"
_NEWEST_VERSION, _LARGEST_FILE = 4, 1024 * 1024
_DEFAULT_LINES = [[{"type": kind} for kind in ("model", "context-length", "git-branch", "git-changes")]]
_WINDOWS = ("5h", "7d")
Entry = dict[str, Any]


@dataclass
class Imported:
    """A value of None in `options` takes that key out."""

    options: dict[str, object] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    rough: dict[str, str] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)


def is_its_command(command: str | None) -> bool:
    return bool(re.search(r"\bccstatusline\b", command or ""))


def settings_path(commands: list[str]) -> Path:
    """The path after `--config` in a status line command, or else the usual one."""
    for command in filter(is_its_command, commands):
        with suppress(ValueError, IndexError):
            words = shlex.split(command.replace("--config=", "--config "))
            return Path(re.sub(r"^\$\{?HOME\}?", "~", words[words.index("--config") + 1])).expanduser()
    return Path(USUAL_PATH).expanduser()


def read(path: Path) -> dict[str, Any]:
    data = files.read(str(path), _LARGEST_FILE)
    if data is None:
        cause = "cannot be read, or is larger than 1 MiB" if path.exists() else "does not exist"
        raise Refusal(f"{path} {cause}. Give the path of ccstatusline's settings file.")
    try:
        settings = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not valid JSON: {error}. Nothing was changed.") from None
    if not isinstance(settings, dict) or not ("lines" in settings or "flexMode" in settings or "version" in settings):
        raise Refusal(f"{path} is not a settings file of ccstatusline: it has no `lines`. Nothing was changed.")
    version, lines = settings.get("version", 1), settings.setdefault("lines", _DEFAULT_LINES)
    if (typed_number(str(version)) or math.inf) > _NEWEST_VERSION:
        raise Refusal(
            f"{path} is of version {version!r}, and the newest known is {_NEWEST_VERSION}. Nothing was changed."
        )
    is_well_formed = isinstance(lines, list) and all(isinstance(line, list) for line in lines)
    if not is_well_formed or not all(isinstance(at(widget, "type"), str) for line in lines for widget in line):
        raise Refusal(
            f"in {path}, `lines` is not a list of rows of widgets that each have a `type`. Nothing was changed."
        )
    return settings


def convert(settings: dict[str, Any]) -> Imported:
    imported, is_powerline = Imported(), at(settings, "powerline", "enabled") is True
    rows = [row for line in settings["lines"] if (row := _row(line, settings, imported))]
    if not any(entry["segment"] != "fill" for row in rows for entry in row):
        missing = f": {', '.join(map(clean, imported.left_out))}" if imported.left_out else ""
        raise Refusal(f"no widget of this layout has a counterpart here{missing}. Nothing was changed.")
    if len(rows) > entries.MOST_ROWS or max(map(len, rows)) > entries.MOST_IN_A_ROW:
        raise Refusal(
            f"a layout can have {entries.MOST_ROWS} rows of {entries.MOST_IN_A_ROW} segments. Nothing was changed."
        )
    imported.options = {
        "rows": [[entry if len(entry) > 1 else entry["segment"] for entry in row] for row in rows],
        "separator": None if is_powerline else _separator(settings),
        "theme": "powerline" if is_powerline else None,
        "color": False if settings.get("colorLevel") == 0 else None,
    }
    return imported


def _separator(settings: dict[str, Any]) -> str:
    """We have one for the whole line, so it is the one that they use most."""
    used = Counter(
        str(widget.get("character") or "|")
        for line in settings["lines"]
        for widget in line
        if widget["type"] == "separator"
    )
    default = settings.get("defaultSeparator")
    character = default if default and isinstance(default, str) else next(iter(dict(used.most_common(1))), " ")
    spaced = (
        f" {character} " if len(character) == 1 and character not in ", " else ", " if character == "," else character
    )
    return clean(spaced)[:16]


def _row(line: list[Widget], settings: dict[str, Any], imported: Imported) -> list[Entry]:
    row: list[Entry] = []
    is_powerline = at(settings, "powerline", "enabled") is True
    has_separators = any(widget["type"] == "separator" for other in settings["lines"] for widget in other)
    is_parted_by_hand = has_separators and not settings.get("defaultSeparator") and not is_powerline
    follows_separator = is_merged = False
    for written in line:
        widget: Widget = written | {
            "metadata": written["metadata"] if isinstance(written.get("metadata"), dict) else {}
        }
        if widget["type"] == "separator":
            follows_separator = True
        elif widget.get("hide") is True or _is_blank_text(widget):
            continue
        elif found := nearest(widget):
            entry = _entry(widget, *found, settings, imported)
            if not _folded(entry, row):
                is_joined = is_merged or (is_parted_by_hand and not follows_separator)
                _place(entry, row, is_joined)
            follows_separator, is_merged = False, bool(widget.get("merge"))
        else:
            imported.left_out[widget["type"][:60]] += 1
    if is_powerline:
        _colour_blocks(row, at(settings, "powerline", "theme"))
    return row


def _is_blank_text(widget: Widget) -> bool:
    return widget["type"] == "custom-text" and not str(widget.get("customText") or "").strip()


def _place(entry: Entry, row: list[Entry], is_joined: bool) -> None:
    is_beside_another = row and "fill" not in (entry["segment"], row[-1]["segment"])
    joins_by_itself = is_beside_another and all(entries.joins_by_itself(one["segment"]) for one in (entry, row[-1]))
    if is_beside_another and is_joined != joins_by_itself:
        entry["join"] = is_joined
    row.append(entry)


def _folded(entry: Entry, row: list[Entry]) -> bool:
    """They have a widget each for a window's figure and its reset, and several for git. We have one segment."""
    name, _, argument = entry["segment"].partition(":")
    earlier = next((other for other in row if other["segment"].partition(":")[0] == name), None)
    if earlier is None or name not in (*_WINDOWS, "git", "cache"):
        return False
    words = dict.fromkeys([*earlier["segment"].partition(":")[2].split(), *argument.split()])
    earlier["segment"] = f"{name}:{' '.join(words)}".removesuffix(":")
    return True


def _entry(widget: Widget, segment: str, label: str, settings: dict[str, Any], imported: Imported) -> Entry:
    name = segment.partition(":")[0]
    if name == "fill":
        return {"segment": segment}
    entry: Entry = {"segment": segment}
    is_raw = widget.get("rawValue") is True or settings.get("minimalistMode") is True
    if label and not is_raw:
        entry["label"] = label
    elif name in (*_WINDOWS, "cache", "tokens", "worktree", "style", "version"):
        entry["label"] = ""
    colours = {
        "color": settings.get("overrideForegroundColor")
        or (None if widget.get("preserveColors") else widget.get("color")),
        "background": settings.get("overrideBackgroundColor") or widget.get("backgroundColor"),
    }
    for key, theirs in colours.items():
        if (colour := _colour(theirs)) is not None:
            entry[key] = colour
        elif theirs and theirs != "none":
            imported.left_out[f"the colour {str(theirs)[:40]}"] += 1
    if widget.get("bold") is True or settings.get("globalBold") is True:
        entry["bold"] = True
    if most := whole(widget.get("maxWidth"), 1000):
        entry["max_width"] = most
    if name == "command":
        imported.commands.append(widget["commandPath"])
        if milliseconds := number(widget.get("timeout")):
            entry["timeout"] = min(30, max(0.01, milliseconds / 1000))
    lifetime = number(
        settings.get("customCommandCacheTtlSeconds" if name == "command" else "gitCacheTtlSeconds"), 86_400
    )
    if entries.is_asked(name) and lifetime is not None:
        entry["every"] = lifetime
    if widget["type"] in ROUGH:
        imported.rough[widget["type"]] = ROUGH[widget["type"]]
    return entry


def _colour(theirs: object) -> object:
    """From `bgBrightRed`, `ansi256:208`, `hex:FF8800`, or a gradient, of which the first stop is taken."""
    kind, _, rest = str(theirs).partition(":")
    stop = re.search("[0-9a-fA-F]{6}", rest)
    ours = rest if kind == "ansi256" else f"#{stop[0]}" if stop else kind.removeprefix("bg")
    with suppress(ValueError):
        return entries.COLOUR.convert(ours)
    return None


def _colour_blocks(row: list[Entry], theme: object) -> None:
    """A theme of theirs colours the blocks in turn, whatever the widgets say. A light block needs dark text."""
    palette = THEMES.get(str(theme).partition("-")[0], ())
    for place, entry in enumerate(entry for entry in row if entry["segment"] != "fill"):
        if palette:
            entry |= {"background": palette[(4, 0, 1, 2)[place % 4]], "color": "black"}
        elif entry.get("background") not in (None, "black", "bright_black", "blue", "red", "magenta"):
            entry.setdefault("color", "black")
