"""The work so far, in this session and in the others."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.paint.width import cut
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells

CACHE_FIGURES = ("read", "written", "hits")
_WORDS = ("input", "output", "cached", *CACHE_FIGURES)
_NAMES = {"input": "in", "output": "out"}
_LONGEST_NAME = 32


@segment("tokens", "The session's tokens in all, with its subagents'", "4.2M tokens", 20, words=_WORDS, needs="tokens")
def tokens(scene: Scene, entry: Entry) -> Cells:
    if scene.facts.tokens is None:
        return
    used = scene.facts.tokens
    counts = {"input": used.input, "output": used.output, "cached": used.written + used.read, "tokens": used.total}
    figures = {word: formats.count(count) for word, count in counts.items()} | cache_figures(used.read, used.written)
    if shown := named(figures, entry.words or ["tokens"], entry):
        yield Cell(shown)


def cache_figures(read: int, written: int) -> dict[str, str]:
    if read + written:
        hits = {"hits": formats.percent(100 * read / (read + written))}
    else:
        hits = {}
    return {"read": formats.count(read), "written": formats.count(written), **hits}


def named(figures: dict[str, str], words: list[str], entry: Entry) -> str:
    """Return the chosen figures, each with its name, unless one stands alone behind the entry's label."""
    is_named = entry.label is None or len(words) > 1
    chosen = [word for word in words if word in figures]
    if is_named:
        return " ".join(f"{figures[word]} {_NAMES.get(word, word)}" for word in chosen)
    return " ".join(figures[word] for word in chosen)


@segment("todo", "Tasks done, and the one in progress", "3/7 Fixing the checkout", 35, needs="todo")
def todo(scene: Scene, entry: Entry) -> Cells:
    if scene.facts.todo:
        done, planned, current = scene.facts.todo
        yield Cell(
            f"{done}/{planned} {current or ''}".rstrip(),
            f"{done}/{planned}",
            role="calm" if done == planned else "plain",
        )


@segment("today", "The account's cost today, over all its sessions", "today $14.20", 40, needs="today")
def today(scene: Scene, entry: Entry) -> Cells:
    if scene.facts.today is not None:
        dollars, is_partial = scene.facts.today
        yield Cell(formats.dollars(dollars) + ("+" if is_partial else ""), label="today")


@segment("waiting", "Your other sessions that wait for you", "waiting: invoices", 80, needs="waiting")
def waiting(scene: Scene, entry: Entry) -> Cells:
    if names := scene.facts.waiting:
        if len(names) == 1:
            named = [f"waiting: {cut(names[0], _LONGEST_NAME, scene.glyphs['ellipsis'])}"]
        else:
            named = []
        yield Cell(*named, f"{len(names)} waiting", role="warning")
