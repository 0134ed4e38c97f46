"""What the session has cost, and how it is set up."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.values import LATEST_TIME, number, whole
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment
from nazar_statusline.line.segments.allowance import clock_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.registry import Cells


@segment("cost", "The client's estimate of the session's cost", "$1.24", 45)
def cost(scene: Scene, argument: str) -> Cells:
    if (amount := scene.figures.reading.cost) is not None:
        yield Cell(formats.dollars(amount))


@segment("duration", "How long the session has run", "1h12m", 20)
def duration(scene: Scene, argument: str) -> Cells:
    if (milliseconds := scene.number("cost", "total_duration_ms")) is not None:
        yield Cell(formats.duration(milliseconds / 1000), role="dim")


@segment("lines", "Lines added and removed", "+156 -23", 20)
def lines(scene: Scene, argument: str) -> Cells:
    counts = {
        "+": whole(scene.field("cost", "total_lines_added")),
        "-": whole(scene.field("cost", "total_lines_removed")),
    }
    if any(counts.values()):
        yield Cell(" ".join(f"{sign}{count}" for sign, count in counts.items() if count is not None))


@segment("cache", "Until when the prompt cache is warm, and its hit ratio", "cache until 14:05, 90% hits", 25)
def cache(scene: Scene, argument: str) -> Cells:
    warm, now = scene.field("prompt_cache", "warm"), scene.figures.now
    if not isinstance(warm, bool):
        return
    expires_at = number(scene.field("prompt_cache", "expires_at"), LATEST_TIME)
    ratio = number(scene.field("prompt_cache", "hit_ratio"), 1)
    hits = "" if ratio is None else f", {formats.percent(100 * ratio)} hits"
    if not warm or (expires_at is not None and expires_at <= now):
        yield Cell(f"cache cold{hits}", "cache cold", role="notice")
    else:
        until = f"cache until {clock_time(expires_at, now)}" if expires_at else "cache warm"
        yield Cell(until + hits, until, "cache warm", role="dim")


def _register(name: str, description: str, example: str, priority: int, template: str, *path: str) -> None:
    @segment(name, description, example, priority)
    def labelled_field(scene: Scene, argument: str) -> Cells:
        if value := scene.text(*path):
            yield Cell(template.format(value), value)


_register("session", "The session's name", "checkout bug", 35, "{}", "session_name")
_register("agent", "The agent's name", "agent reviewer", 35, "agent {}", "agent", "name")
_register("vim", "The vim mode", "NORMAL", 50, "{}", "vim", "mode")
_register("style", "The output style", "style Explanatory", 15, "style {}", "output_style", "name")
_register("version", "The client's version", "v2.1.358", 10, "v{}", "version")
