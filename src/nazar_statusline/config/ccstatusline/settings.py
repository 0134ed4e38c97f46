"""Find and read ccstatusline's settings file."""

import json
import math
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at, typed_number
from nazar_statusline.system import files

USUAL_PATH = "~/.config/ccstatusline/settings.json"
_NEWEST_VERSION = 4
_LARGEST_FILE = 1024 * 1024
_DEFAULT_WIDGETS = (
    {"type": "model", "color": "cyan"},
    {"type": "separator"},
    {"type": "context-length", "color": "brightBlack"},
    {"type": "separator"},
    {"type": "git-branch", "color": "magenta"},
    {"type": "separator"},
    {"type": "git-changes", "color": "yellow"},
)
Settings = dict[str, Any]
Widget = dict[str, Any]


def is_its_command(command: str | None) -> bool:
    return bool(re.search(r"\bccstatusline\b", command or ""))


def settings_path(commands: list[str]) -> Path:
    """Return the path after `--config` in a status line command, or else the usual one."""
    for command in filter(is_its_command, commands):
        with suppress(ValueError, IndexError):
            words = shlex.split(command.replace("--config=", "--config "))
            return Path(re.sub(r"^\$\{?HOME\}?", "~", words[words.index("--config") + 1])).expanduser()
    return Path(USUAL_PATH).expanduser()


def read(path: Path) -> Settings:
    """Read ccstatusline's settings. `powerline` and each widget's `metadata` are always there, and are objects."""
    data = files.read(str(path), _LARGEST_FILE)
    if data is None:
        cause = "does not exist"
        if path.exists():
            cause = "cannot be read, or is larger than 1 MiB"
        raise Refusal(f"{path} {cause}. Give the path of ccstatusline's settings file.")
    try:
        settings = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not valid JSON: {error}. Nothing was changed.") from None
    if not isinstance(settings, dict) or not ("lines" in settings or "flexMode" in settings or "version" in settings):
        raise Refusal(f"{path} is not a settings file of ccstatusline: it has no `lines`. Nothing was changed.")
    version = settings.get("version", 1)
    lines = settings.get("lines", [list(_DEFAULT_WIDGETS)])
    if (typed_number(str(version)) or math.inf) > _NEWEST_VERSION:
        raise Refusal(
            f"{path} is of version {version!r}, and the newest known is {_NEWEST_VERSION}. Nothing was changed."
        )
    is_well_formed = isinstance(lines, list) and all(isinstance(line, list) for line in lines)
    if not is_well_formed or not all(isinstance(at(widget, "type"), str) for line in lines for widget in line):
        raise Refusal(
            f"in {path}, `lines` is not a list of rows of widgets that each have a `type`. Nothing was changed."
        )
    if "version" not in settings and settings.get("defaultSeparator"):  # as its own migration does
        lines = [[widget for widget in line if widget["type"] != "separator"] for line in lines]
    lines = [[_with_object(widget, "metadata") for widget in line] for line in lines]
    return _with_object(settings, "powerline") | {"lines": lines}


def _with_object(holder: dict[str, Any], key: str) -> dict[str, Any]:
    if isinstance(holder.get(key), dict):
        return holder
    return holder | {key: {}}
