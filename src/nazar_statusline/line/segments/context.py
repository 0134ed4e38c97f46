"""How full the context is, and where it is heading."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.context import forecast
from nazar_statusline.core.context.cache import LARGE_CONTEXT
from nazar_statusline.core.context.turns import TRIGGER_LETTERS
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.paint.themes import bar, sparkline
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells

_CONTEXT_WORDS = ("bar", "percent", "tokens", "window", "left")


@segment("context", "Tokens, the real window and the fill", "(132k/1M, 13%)", 100, joins=True, words=_CONTEXT_WORDS)
def context(scene: Scene, entry: Entry) -> Cells:
    figures = scene.figures
    role = "dim" if figures.held else figures.band
    counts = formats.fill(figures.tokens, figures.window)
    if set(entry.words) - {"bar"}:
        if parts := _chosen_parts(scene, entry):
            yield Cell(" ".join(parts), parts[-1], role=role)
    elif figures.percent is None:
        if counts:
            yield Cell(f"({counts})", role=role)
    elif entry.words:
        percent = formats.percent(figures.percent)
        long, short = (f"{bar(figures.percent, cells, scene.glyphs)} {percent}" for cells in (10, 5))
        yield Cell(f"{long} {counts}".rstrip(), long, short, percent, role=role)
    else:
        percent = formats.percent(figures.percent)
        yield Cell(f"({counts}, {percent})" if counts else f"({percent})", percent, role=role)


def _chosen_parts(scene: Scene, entry: Entry) -> list[str]:
    """Return the figures that an entry's words choose.

    `left` turns the others round: they then tell what is still free of the window.
    """
    tokens = scene.figures.tokens
    percent = scene.figures.percent
    window = scene.figures.window
    words = entry.words
    is_left = "left" in words
    if is_left:
        tokens = max(0, window - tokens) if tokens and window else None
        if percent is None:
            percent = None
        else:
            percent = 100 - formats.whole_percent(percent)
    if "bar" in words and percent is not None:
        parts = [bar(percent, 10, scene.glyphs)]
    else:
        parts = []
    counts = [count for word, count in (("tokens", tokens), ("window", window)) if word in words and count is not None]
    if counts:
        parts.append("/".join(map(formats.count, counts)))
    if percent is not None and ("percent" in words or not {"tokens", "window"} & set(words)):
        parts.append(formats.percent(percent))
    if parts and is_left:
        return [*parts[:-1], parts[-1] + entry.unless_labelled("left")]
    return parts


@segment("delta", "What this turn added, or the mark of a compaction", "▲+3.4k", 60, joins=True)
def delta(scene: Scene, entry: Entry) -> Cells:
    figures = scene.figures
    turns = scene.figures.turns
    if turns.mark:
        mark = scene.glyphs["compaction"] + TRIGGER_LETTERS.get(turns.mark, "")
        with_drop = mark
        if turns.drop:
            with_drop = f"{mark} {formats.signed_count(-turns.drop)}"
        yield Cell(with_drop, mark, role="dim" if figures.held else "accent")
    elif figures.delta is not None:
        arrow = scene.glyphs["down" if figures.delta < 0 else "up"]
        role = "dim" if figures.held else "plain"
        yield Cell(arrow + formats.signed_count(figures.delta), role=role)


@segment("cause", "The one result that made this turn heavy", "Read schema.sql", 5, joins=True, needs="cause")
def cause(scene: Scene, entry: Entry) -> Cells:
    if text := scene.figures.cause:
        yield Cell(text, role="dim")


@segment("trend", "The context at the end of each of the last turns", "▁▂▃▅█", 30, joins=True)
def trend(scene: Scene, entry: Entry) -> Cells:
    count = scene.options.spark_width
    if count and (line := sparkline(scene.figures.turns.points[-count:], scene.glyphs)):
        yield Cell(line, line[-4:], role="dim" if scene.figures.held else "accent")


@segment(
    "forecast", "Room before auto-compaction, once it matters", "~18k left", 70, joins=True, words=("always", "turns")
)
def room_left(scene: Scene, entry: Entry) -> Cells:
    figures = scene.figures
    room = figures.tokens_left
    if room is None or figures.held or figures.turns.just_compacted:
        return
    turns = figures.turns_left if "turns" in entry.words else None
    if turns is None:
        text = f"~{formats.count(room)} left"
    else:
        text = f"{formats.turns(turns)} left"
    if figures.is_compaction_near:
        yield Cell(text, role="critical" if forecast.is_imminent(room) else "warning")
    elif entry.words:
        yield Cell(text, role="dim", urgency=-40)


@segment("cold", "What the next prompt resends, once a large context's cache is cold", "cold: ~182k to resend", 75)
def cold(scene: Scene, entry: Entry) -> Cells:
    tokens = scene.figures.tokens_to_resend
    if tokens and tokens >= LARGE_CONTEXT:
        count = formats.count(tokens)
        yield Cell(f"cold: ~{count} to resend", f"cold: ~{count}", "cold", role="warning")


@segment("compactions", "How often this session was compacted", "⟲2", 25, joins=True)
def compactions(scene: Scene, entry: Entry) -> Cells:
    if count := scene.figures.compactions:
        yield Cell(f"{scene.glyphs['compaction']}{count}", role="dim")
