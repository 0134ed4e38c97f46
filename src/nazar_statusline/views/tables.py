"""Sessions and quota for a terminal. Names from payloads go into `Text`, so they are never read as markup."""

from rich.table import Table
from rich.text import Text

from nazar_statusline.api.snapshots import Snapshot
from nazar_statusline.core import formats, quota
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.values import text
from nazar_statusline.line.cell import Scene
from nazar_statusline.line.registry import find
from nazar_statusline.line.themes import band, bar, sparkline
from nazar_statusline.views.bars import outlook

STYLES = {"calm": "color(71)", "notice": "color(178)", "warning": "color(208)", "critical": "color(196)"}
_METER_GLYPHS = {"filled": "■", "empty": "·"}  # full blocks would run together from row to row
NO_SESSIONS = "No session has been captured yet. Run `nazar-statusline install`, then send a prompt in Claude Code."
NO_QUOTA = "No current quota reading. It comes with a session's next response, for subscribers."
COLUMNS = ("Project", "Name", "Model", "Context", "Delta", "Trend", "Left", "Cost", "Cache", "Age")
COLUMNS_WITH_ID = ("Session", "Project", "Model", "Context", "Left", "Age")  # a whole id leaves room for no more
_UNKNOWN = "-"


def meter(percent: float | None, cells: int) -> Text:
    if percent is None:
        return Text(_UNKNOWN)
    return Text(f"{bar(percent, cells, _METER_GLYPHS)} {formats.percent(percent):>3}", STYLES[band(percent)])


def quota_table(windows: list[QuotaWindow], now: float) -> Table | Text:
    table = Table.grid(padding=(0, 1))
    for window in windows:
        age = now - window.observed_at
        seen = Text(f" (seen {formats.duration(age)} ago)" if age >= 10 * formats.MINUTE else "", "dim")
        table.add_row(
            Text(quota.label(window.name), "bold"), meter(window.percent, 20), Text(outlook(window, now)) + seen
        )
    return table if windows else Text(NO_QUOTA, "dim")


def session_row(snapshot: Snapshot, bar_cells: int, trend_cells: int) -> list[Text]:
    """One cell for each of `COLUMNS`."""
    figures, reading = snapshot.figures, snapshot.figures.reading
    left = figures.turns_left
    cells = [
        reading.project,
        text(reading.payload.get("session_name")) or (text(snapshot.session_id) or "")[:8],
        reading.model,
        meter(figures.percent, bar_cells),
        _segment(snapshot, "delta"),
        Text(sparkline(figures.turns.points[-trend_cells:]) or _UNKNOWN, "color(74)"),
        None if left is None else "<1" if left < 1 else f"~{left}" if left < 100 else "99+",
        _segment(snapshot, "cost"),
        _cache(snapshot),
        None if snapshot.age is None or snapshot.age < -formats.MINUTE else formats.duration(snapshot.age),
    ]
    row = [cell if isinstance(cell, Text) else Text(cell or _UNKNOWN) for cell in cells]
    return [Text(cell.plain, "dim") for cell in row] if snapshot.is_quiet else row


def sessions_table(snapshots: list[Snapshot], columns: tuple[str, ...] = COLUMNS) -> Table | Text:
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    for name in columns:
        table.add_column(name, no_wrap=name not in COLUMNS[:3])
    for snapshot in snapshots:
        cells = dict(zip(COLUMNS, session_row(snapshot, bar_cells=5, trend_cells=8), strict=True))
        cells["Session"] = Text(text(snapshot.session_id) or _UNKNOWN, "dim" if snapshot.is_quiet else "")
        table.add_row(*(cells[name] for name in columns))
    return table if snapshots else Text(NO_SESSIONS)


def session_details(snapshot: Snapshot) -> Table:
    figures, reading = snapshot.figures, snapshot.figures.reading
    counts = formats.fill(figures.tokens, figures.window)
    room = None if figures.tokens_left is None else f"~{formats.count(figures.tokens_left)}"
    turns = None if figures.turns_left is None else formats.turns(figures.turns_left)
    age = "age unknown" if snapshot.age is None else f"{formats.duration(snapshot.age)} ago"
    rows = {
        "Session": text(snapshot.session_id),
        "Project": reading.project,
        "Model": reading.model,
        "Context": meter(figures.percent, 20) + f" {counts}",
        "This turn": " ".join(filter(None, (_segment(snapshot, "delta"), _segment(snapshot, "trend")))),
        "Until compaction": ", ".join(filter(None, (room, turns))),
        "Compactions": str(figures.turns.compactions) if snapshot.state.first_seen_at else None,
        "Cost": _segment(snapshot, "cost"),
        "Captured": f"{age}, {'fresh' if snapshot.is_fresh else 'not fresh'}",
    }
    table = Table.grid(padding=(0, 2))
    for name, value in rows.items():
        table.add_row(Text(name, "bold"), value if isinstance(value, Text) else Text(value or _UNKNOWN))
    return table


def _segment(snapshot: Snapshot, name: str) -> str | None:
    """As the line shows it."""
    return next((cell.text for cell in find(name).draw(Scene(snapshot.figures, snapshot.options), "")), None)


def _cache(snapshot: Snapshot) -> str | None:
    cache = _segment(snapshot, "cache")
    return cache and ("cold" if "cold" in cache else "warm")
