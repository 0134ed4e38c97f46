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

_WORDS = ("input", "output", "cached")
_LONGEST_NAME = 32


@segment("tokens", "The session's tokens in all, with its subagents'", "4.2M tokens", 20, words=_WORDS, needs="tokens")
def tokens(scene: Scene, entry: Entry) -> Cells:
    if scene.facts.tokens is None:
        return
    sent, received, written, read = scene.facts.tokens
    counts = {"input": (sent, "in"), "output": (received, "out"), "cached": (written + read, "cached")}
    chosen = [counts[word] for word in entry.words] or [(sent + received + written + read, "tokens")]
    is_named = entry.label is None or len(chosen) > 1
    yield Cell(" ".join(formats.count(count) + f" {name}" * is_named for count, name in chosen))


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
        yield Cell(formats.dollars(scene.facts.today), label="today")


@segment("waiting", "Your other sessions that wait for you", "waiting: invoices", 80, needs="waiting")
def waiting(scene: Scene, entry: Entry) -> Cells:
    if names := scene.facts.waiting:
        named = [f"waiting: {cut(names[0], _LONGEST_NAME, scene.glyphs['ellipsis'])}"] if len(names) == 1 else []
        yield Cell(*named, f"{len(names)} waiting", role="warning")
