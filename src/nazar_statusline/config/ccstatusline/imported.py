"""What an import found."""

from collections import defaultdict
from dataclasses import dataclass, field

from nazar_statusline.core.values import clean

_LONGEST_NAME = 60


@dataclass
class Imported:
    """A value of None in `options` takes that key out. `differences` has the names that each remark is about."""

    options: dict[str, object] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    differences: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    commands: list[str] = field(default_factory=list)

    def leave_out(self, name: str) -> None:
        _add(name, self.left_out)

    def differs(self, name: str, how: str) -> None:
        _add(name, self.differences[how])


def _add(name: str, names: list[str]) -> None:
    shown = clean(name[:_LONGEST_NAME])
    if shown not in names:
        names.append(shown)
