"""Which status line the user had before ours."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, string
from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

# How many times this payload has been handed over already.
LOOP_MARKER = "NAZAR_CHAINED"
NO_FURTHER = "99"


def depth() -> int:
    marker = getenv(LOOP_MARKER) or "0"
    if marker.isascii() and marker.isdecimal() and len(marker) < 3:
        return int(marker)
    return int(NO_FURTHER)


def previous_command(home: Home, record_path: str | None, spare: str | None) -> str | None:
    """Return the command to hand over to.

    `CCT_WRAP`, else the record's, else the launcher's copy. The bare command has to look for its record.
    """
    handed_over = depth()
    if not handed_over and (chosen := _command(getenv("CCT_WRAP"))):
        return chosen
    if record_path:
        record = files.read_versioned(record_path)
    else:
        record = _record(home)
    if record is None:
        if handed_over:
            return None
        return _command(spare)
    commands = commands_of(record)
    if handed_over < len(commands):
        return commands[handed_over]
    return None


def commands_of(record: object) -> list[str | None]:
    """Return the previous command. If that is a tool which wrapped us and calls us in turn, then the one before it."""
    earlier = at(record, "earlier")
    lines = [at(record, "previous")]
    if isinstance(earlier, list):
        lines += earlier
    return [command_in(line) for line in lines]


def command_in(status_line: object) -> str | None:
    """Return a status line's command, if its type is `command`. The client runs no other type, so neither do we."""
    if at(status_line, "type") in ("command", None):
        return _command(string(at(status_line, "command")))
    return None


def _command(text: str | None) -> str | None:
    if text and text.strip() and "\0" not in text:
        return text
    return None


def _record(home: Home) -> dict[str, object] | None:
    def serves(record: object) -> bool:
        settings_path = string(at(record, "settingsPath"))
        return bool(settings_path) and paths.parent(paths.absolute(settings_path or "")) == profile.config_dir()

    for further in map(files.read_object, home.further_records()):
        if serves(further):
            return further
    first = files.read_object(home.first_record)
    is_anothers = at(first, "settingsPath") and getenv("CLAUDE_CONFIG_DIR") and not serves(first)
    return None if is_anothers else first
