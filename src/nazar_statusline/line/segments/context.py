"""How full the context is, and where it is heading."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.turns import TRIGGER_LETTERS
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment
from nazar_statusline.line.themes import band, bar, sparkline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.registry import Cells

_TURNS_FROM_PERCENT, _TOKENS_FROM_PERCENT, _FEW_TURNS = 50, 70, 5


@segment("context", "Tokens, the real window and the fill", "(132k/1M, 13%)", 100, joins=True, words=("bar",))
def context(scene: Scene, argument: str) -> Cells:
    figures = scene.figures
    role = "dim" if figures.held else band(figures.percent, figures.tokens, scene.options.thresholds)
    counts = formats.fill(figures.tokens, figures.window)
    if figures.percent is None:
        if counts:
            yield Cell(f"({counts})", role=role)
        return
    percent = formats.percent(figures.percent)
    if argument:
        long, short = (f"{bar(figures.percent, cells, scene.glyphs)} {percent}" for cells in (10, 5))
        yield Cell(f"{long} {counts}".rstrip(), long, short, percent, role=role)
    else:
        yield Cell(f"({counts}, {percent})" if counts else f"({percent})", percent, role=role)


@segment("delta", "What this turn added, or the mark of a compaction", "▲+3.4k", 60, joins=True)
def delta(scene: Scene, argument: str) -> Cells:
    figures, turns = scene.figures, scene.figures.turns
    if turns.mark:
        mark = scene.glyphs["compaction"] + TRIGGER_LETTERS.get(turns.mark, "")
        with_drop = f"{mark} {formats.signed_count(-turns.drop)}" if turns.drop else mark
        yield Cell(with_drop, mark, role="dim" if figures.held else "accent")
    elif figures.delta is not None:
        arrow = scene.glyphs["down" if figures.delta < 0 else "up"]
        yield Cell(arrow + formats.signed_count(figures.delta), role="dim" if figures.held else "plain")


@segment("trend", "The context at the end of each of the last turns", "▁▂▃▅█", 30, joins=True)
def trend(scene: Scene, argument: str) -> Cells:
    count = scene.options.spark_width
    if count and (line := sparkline(scene.figures.turns.points[-count:], scene.glyphs)):
        yield Cell(line, line[-4:], role="dim" if scene.figures.held else "accent")


@segment("forecast", "Room before auto-compaction, once it matters", "~3 turns left", 70, joins=True, words=("always",))
def forecast(scene: Scene, argument: str) -> Cells:
    figures = scene.figures
    room, turns = figures.tokens_left, figures.turns_left
    if room is None or not figures.tokens or not figures.compacts_at or figures.held or figures.turns.just_compacted:
        return
    # The second term is the fill of the window that compaction acts on, which a setting can make smaller.
    fill = max(figures.percent or 0, 100 * figures.tokens / (figures.compacts_at + scene.options.reserve))
    if turns is not None and turns <= _FEW_TURNS and fill >= _TURNS_FROM_PERCENT:
        yield Cell(f"{formats.turns(turns)} left", role="critical" if turns < 2 else "warning")
    elif fill >= _TOKENS_FROM_PERCENT and (turns is None or (figures.delta or 0) > room):
        # A turn that has already added more than is left makes the median of the others a false comfort.
        yield Cell(f"~{formats.count(room)} left", role="warning")
    elif argument:
        yield Cell(f"~{formats.count(room)} left", role="dim", urgency=-40)


@segment("compactions", "How often this session was compacted", "⟲2", 25, joins=True)
def compactions(scene: Scene, argument: str) -> Cells:
    if count := scene.figures.turns.compactions:
        yield Cell(f"{scene.glyphs['compaction']}{count}", role="dim")
