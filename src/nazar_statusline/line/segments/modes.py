"""The model and the modes it runs in."""

from __future__ import annotations

from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells


@segment("model", "The model's name", "Opus", 65, joins=True, words=("short",))
def model(scene: Scene, entry: Entry) -> Cells:
    if name := scene.figures.model:
        short = name.partition(" (")[0]  # without "(1M context)"
        yield Cell(short if entry.words else name, short, name.removeprefix("Claude ").split()[0])


@segment("effort", "The reasoning effort", "high", 40)
def effort(scene: Scene, entry: Entry) -> Cells:
    if level := scene.text("effort", "level"):
        yield Cell(level)


@segment("thinking", "Shown while extended thinking is on", "thinking", 20)
def thinking(scene: Scene, entry: Entry) -> Cells:
    if scene.field("thinking", "enabled") is True:
        yield Cell("thinking", role="dim")


@segment("fast", "Shown while fast mode is on", "fast", 40)
def fast(scene: Scene, entry: Entry) -> Cells:
    if scene.field("fast_mode") is True:
        yield Cell("fast", role="highlight")
