"""The records that `store.turn_log` writes, read back and checked field by field."""

from collections.abc import Iterable, Iterator
from typing import Any

from nazar_statusline.core import running_totals
from nazar_statusline.core.values import LATEST_TIME, MOST_TOKENS, number, text, whole
from nazar_statusline.system import codec

_MOST_DOLLARS = 1e7


class LogRecord:
    """One record of our log. Version 1 has no `series`, and of the names only the model's and the project's."""

    def __init__(self, fields: dict[str, Any]) -> None:
        get = fields.get
        self.fields = fields
        self.time: float = fields["time"]
        self.session = running_totals.session_of(fields)
        self.turn: int = fields["turn"]
        self.since = number(get("since"), LATEST_TIME)
        self.series = "" if self.since is None else str(float(self.since))
        self.account = text(get("account"))
        self.model = text(get("model"))
        self.model_id = text(get("model_id"))
        self.project = text(get("project"))
        self.tokens = whole(get("tokens"))
        self.delta = _signed(get("delta"))
        self.window = whole(get("window"))
        self.total = number(get("cost"), _MOST_DOLLARS)
        self.compaction = text(get("compaction"))
        self.quota = _readings(get("quota"))

    @property
    def origin(self) -> tuple[str | None, str | None]:
        """The digest and the name of the repository or folder."""
        origin = self.fields.get("origin")
        if isinstance(origin, list) and len(origin) == 2:
            return text(origin[0]), text(origin[1])
        return None, self.project


def read(lines: Iterable[bytes]) -> Iterator[LogRecord]:
    """Yield the sound records. A crash can leave one cut short, or followed by NULs."""
    for line in lines:
        fields = codec.parse_object(line.strip(b"\0\r\n"))
        if fields and _is_sound(fields):
            yield LogRecord(fields)


def _is_sound(fields: dict[str, object]) -> bool:
    has_time = number(fields.get("time"), LATEST_TIME) is not None
    has_turn = _signed(fields.get("turn")) is not None
    return fields.get("v") in (1, 2) and has_time and has_turn and isinstance(fields.get("session"), str)


def _signed(value: object) -> int | None:
    if type(value) is int and abs(value) <= MOST_TOKENS:
        return value
    return None


def _readings(written: object) -> dict[str, tuple[float, float | None]]:
    """Return the percentage and the reset of each window."""
    found = {}
    for name, pair in written.items() if isinstance(written, dict) else ():
        if name.isascii() and type(pair) is list and len(pair) == 2 and number(pair[0], 1e7) is not None:
            found[name] = pair[0], number(pair[1], LATEST_TIME)
    return found
