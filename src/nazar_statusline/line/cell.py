"""What a segment is given, and what it gives back."""

from __future__ import annotations

from nazar_statusline.core import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.line.facts import Facts
    from nazar_statusline.options.model import Colour, Options, Written


class Entry:
    """One entry of a row: `"context:bar"`, or a table with that as its `segment` and any of the attributes here."""

    color: Colour | None = None
    background: Colour | None = None
    bold = False
    label: str | None = None
    max_width: int | None = None
    priority: int | None = None
    join: bool | None = None
    separator: str | None = None
    every: float | None = None
    timeout: float | None = None

    def __init__(self, written: Written) -> None:
        if isinstance(written, dict):
            vars(self).update(written)
            written = str(written["segment"])
        self.name, _, self.argument = written.partition(":")
        self.words = self.argument.split()
        self.head = self  # the first of the entries that `join` ties together

    def unless_labelled(self, word: str) -> str:
        """Return a word to follow a figure, unless the label says it: `Ctx Left: 67%` needs no second `left`."""
        if word in (self.label or "").lower():
            return ""
        return f" {word}"


class Scene:
    def __init__(self, figures: Figures, facts: Facts, options: Options, glyphs: dict[str, str]) -> None:
        self.figures = figures
        self.facts = facts
        self.options = options
        self.glyphs = glyphs

    def field(self, *path: str) -> object:
        return values.at(self.figures.payload.raw, *path)

    def text(self, *path: str) -> str | None:
        return values.text(self.field(*path))

    def number(self, *path: str) -> float | None:
        return values.number(self.field(*path))


class Cell:
    """One piece of a row, in its forms from the longest to the shortest.

    The row would rather lose a minor cell than shorten this one past the form `insists_on`. An entry's own label takes
    the place of `label`.
    """

    form = 0
    entry: Entry | None = None
    is_fill = False

    def __init__(
        self,
        *forms: str,
        role: str = "plain",
        label: str = "",
        link: str | None = None,
        urgency: float = 0,
        insists_on: int | None = None,
    ) -> None:
        self.forms = forms
        self.role = role
        self.label = label
        self.link = link
        self.priority = urgency  # the segment's own priority is added to it
        self.insists_on = len(forms) - 1 if insists_on is None else insists_on

    @property
    def text(self) -> str:
        return self.forms[self.form]
