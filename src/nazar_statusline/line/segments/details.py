"""What the session has cost, and how it is set up."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.values import at, number, text, whole
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.clock import clock_time
from nazar_statusline.line.registry import segment
from nazar_statusline.line.segments.work import CACHE_FIGURES, cache_figures, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells


@segment("cost", "The client's estimate of the session's cost", "$1.24", 45)
def cost(scene: Scene, entry: Entry) -> Cells:
    if (amount := scene.figures.cost) is not None:
        yield Cell(formats.dollars(amount))


@segment("duration", "How long the session has run", "1h12m", 20)
def duration(scene: Scene, entry: Entry) -> Cells:
    if (milliseconds := scene.number("cost", "total_duration_ms")) is not None:
        yield Cell(formats.duration(milliseconds / 1000), role="dim")


@segment("lines", "Lines added and removed", "+156 -23", 20)
def lines(scene: Scene, entry: Entry) -> Cells:
    counts = {
        "+": whole(scene.field("cost", "total_lines_added")),
        "-": whole(scene.field("cost", "total_lines_removed")),
    }
    if any(counts.values()):
        yield Cell(" ".join(f"{sign}{count}" for sign, count in counts.items() if count is not None))


@segment(
    "cache",
    "Until when the prompt cache is warm, and its hit ratio",
    "cache until 14:05, 90% hits",
    25,
    words=("cost", "clock", "hits", "read", "written"),
)
def cache(scene: Scene, entry: Entry) -> Cells:
    if figures := [word for word in entry.words if word in CACHE_FIGURES]:
        usage = scene.field("context_window", "current_usage")
        read, written = (whole(at(usage, f"cache_{kind}_input_tokens")) for kind in ("read", "creation"))
        if read is not None and written is not None and (shown := named(cache_figures(read, written), figures, entry)):
            yield Cell(shown, label="cache")
    else:
        yield from _warmth(scene, entry)


def _warmth(scene: Scene, entry: Entry) -> Cells:
    payload = scene.figures.payload
    now = scene.figures.now
    is_warm = scene.figures.is_cache_warm
    expires_at = payload.cache_expires_at
    if is_warm is None:
        return
    briefly = "warm" if is_warm else "cold"
    state = briefly
    if is_warm and expires_at:
        state = f"until {clock_time(expires_at, now)}"
    ratio = number(scene.field("prompt_cache", "hit_ratio"), 1)
    if ratio is None or "clock" in entry.words:
        details = []
    else:
        details = [f"{formats.percent(100 * ratio)} hits"]
    if "cost" in entry.words:
        details = _cost_of_a_miss(scene) or details
    forms = [", ".join([state, *details[:count]]) for count in range(len(details), -1, -1)]
    yield Cell(*forms, briefly, label="cache", role="dim" if is_warm else "notice")


def _cost_of_a_miss(scene: Scene) -> list[str]:
    tokens = whole(scene.field("prompt_cache", "recache_tokens_if_cold"))
    cause = scene.field("prompt_cache", "last_miss_cause")
    causes = at(cause, "causes")
    last = text(causes[0] if isinstance(causes, list) and causes else cause)
    parts = []
    if tokens:
        parts.append(f"a miss re-reads {formats.count(tokens)}")
    if last:
        parts.append(f"last miss: {last}")
    return [part.replace("_", " ") for part in parts if part]


def _register(name: str, description: str, example: str, priority: int, template: str, *path: str) -> None:
    @segment(name, description, example, priority)
    def labelled_field(scene: Scene, entry: Entry) -> Cells:
        if value := scene.text(*path):
            yield Cell(template.format(value) if entry.label is None else value, value)


_register("session", "The session's name", "checkout bug", 35, "{}", "session_name")
_register("agent", "The agent's name", "agent reviewer", 35, "agent {}", "agent", "name")
_register("vim", "The vim mode", "NORMAL", 50, "{}", "vim", "mode")
_register("style", "The output style", "style Explanatory", 15, "style {}", "output_style", "name")
_register("version", "The client's version", "v2.1.358", 10, "v{}", "version")
