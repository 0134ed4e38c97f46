"""What a segment is given, and what it gives back."""

from __future__ import annotations

from nazar_statusline.core import values
from nazar_statusline.line.themes import GLYPHS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.options.model import Options


class Scene:
    __slots__ = ("figures", "glyphs", "options")

    def __init__(self, figures: Figures, options: Options) -> None:
        self.figures = figures
        self.options = options
        self.glyphs = GLYPHS[options.glyphs]

    def field(self, *path: str) -> object:
        return values.at(self.figures.reading.payload, *path)

    def text(self, *path: str) -> str | None:
        return values.text(self.field(*path))

    def number(self, *path: str) -> float | None:
        return values.number(self.field(*path))


class Cell:
    """One piece of a row, in its forms from the longest to the shortest."""

    __slots__ = ("form", "forms", "joins", "link", "priority", "role")

    def __init__(self, *forms: str, role: str = "plain", link: str | None = None, urgency: float = 0) -> None:
        self.forms = forms
        self.form = 0
        self.role = role
        self.link = link
        self.priority = urgency  # the segment's own priority is added to it
        self.joins = False

    @property
    def text(self) -> str:
        return self.forms[self.form]
