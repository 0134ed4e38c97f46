"""Every segment is registered once, by `@segment`. Help, docs and the options schema are made from that."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from nazar_statusline.line.cell import Cell, Entry, Scene

    Cells = Iterator[Cell]
    Draw = Callable[[Scene, Entry], Cells]

# Imported in this order until a name is found, so the default line never loads the last ones.
_MODULES = ("context", "quota", "modes", "work", "place", "details", "version_control", "custom")
_SEGMENTS: dict[str, Segment] = {}


class Segment:
    """A kind of entry: `name` or `name:argument`. The argument is some of `words`, or free text for a `placeholder`."""

    def __init__(
        self,
        name: str,
        description: str,
        example: str,
        priority: int,
        joins: bool = False,
        words: tuple[str, ...] = (),
        placeholder: str | None = None,
        needs: str | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.example = example
        self.priority = priority  # the lowest is shortened and dropped first
        self.joins = joins  # two such segments in a row are parted by a space, not by the separator
        self.words = words
        self.placeholder = placeholder
        self.needs = needs  # what has to be gathered for it: see `segment_data.gather`

    @property
    def arguments(self) -> str:
        if self.placeholder:
            return f"such as {self.placeholder}"
        return ", ".join(self.words)

    def __call__(self, draw: Draw) -> Draw:
        self.draw = draw
        _SEGMENTS[self.name] = self
        return draw


segment = Segment


def find(name: str) -> Segment:
    for module in _MODULES:
        if name in _SEGMENTS:
            break
        __import__(f"nazar_statusline.line.segments.{module}")
    return _SEGMENTS[name]


def everything() -> list[Segment]:
    for module in _MODULES:
        __import__(f"nazar_statusline.line.segments.{module}")
    return list(_SEGMENTS.values())
