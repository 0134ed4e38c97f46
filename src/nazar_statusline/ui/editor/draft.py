"""The layout that the editor is working on, and every change that can be made to it."""

import copy
from typing import Any

from nazar_statusline.config import entries
from nazar_statusline.line.paint.themes import THEMES
from nazar_statusline.line.presets import PRESETS
from nazar_statusline.options.model import SHOW_MODES, Options

Entry = dict[str, Any]
Place = tuple[int, int]  # a row, and a place within it


class Draft:
    """A row may be empty for a while, and is then left out of the line and of the file."""

    def __init__(self, options: Options) -> None:
        self.saved = options
        self.theme = options.theme
        self.preset = options.preset
        self.show = options.show
        self.rows = _editable(options.rows or PRESETS[options.preset][0])
        self.mark_saved()

    def mark_saved(self) -> None:
        self._unchanged = self._values()

    def _values(self) -> dict[str, object]:
        rows = [[dict(entry) if len(entry) > 1 else entry["segment"] for entry in row] for row in self.rows if row]
        return {"rows": rows, "theme": self.theme, "preset": self.preset, "show": self.show}

    def changes(self) -> dict[str, object]:
        """Return the options that were changed. Only these are saved, so that an untouched preset stays a preset."""
        changed = {key: value or None for key, value in self._values().items() if value != self._unchanged[key]}
        if "rows" in changed and self.is_the_preset:
            return changed | {"rows": None}
        return changed

    @property
    def is_the_preset(self) -> bool:
        return self.rows == _editable(PRESETS[self.preset][0])

    def start_from(self, preset: str) -> None:
        self.preset = preset
        self.rows = _editable(PRESETS[preset][0])

    def has(self, name: str) -> bool:
        return any(entry["segment"].partition(":")[0] == name for row in self.rows for entry in row)

    def options(self) -> Options:
        options = copy.copy(self.saved)
        vars(options).update(self._values(), has_mistake=False)
        return options

    def entry(self, place: Place) -> Entry | None:
        row, index = place
        if 0 <= index < len(self.rows[row]):
            return self.rows[row][index]
        return None

    def add(self, place: Place, entry: Entry) -> Place:
        row, index = place
        if len(self.rows[row]) >= entries.MOST_IN_A_ROW:
            return place
        self.rows[row].insert(index + 1, entry)
        return row, index + 1

    def add_row(self, place: Place) -> Place:
        if len(self.rows) >= entries.MOST_ROWS:
            return place
        self.rows.insert(place[0] + 1, [])
        return place[0] + 1, -1

    def remove(self, place: Place) -> Place:
        """Remove a segment, or at the index -1 its whole row. The last row is only emptied."""
        row, index = place
        if index >= 0:
            del self.rows[row][index]
            return row, min(index, len(self.rows[row]) - 1)
        del self.rows[row]
        self.rows = self.rows or [[]]
        return min(row, len(self.rows) - 1), -1

    def move(self, place: Place, step: int) -> Place:
        """Move a segment. A segment at the end of its row goes on into the next one."""
        row, index = place
        has_neighbour = 0 <= row + step < len(self.rows)
        if index < 0 and has_neighbour:
            self.rows.insert(row + step, self.rows.pop(row))
            return row + step, -1
        if index >= 0 and 0 <= index + step < len(self.rows[row]):
            self.rows[row].insert(index + step, self.rows[row].pop(index))
            return row, index + step
        if index >= 0 and has_neighbour and len(self.rows[row + step]) < entries.MOST_IN_A_ROW:
            target = 0 if step > 0 else len(self.rows[row + step])
            self.rows[row + step].insert(target, self.rows[row].pop(index))
            return row + step, target
        return place

    def next_show(self) -> None:
        self.show = SHOW_MODES[(SHOW_MODES.index(self.show) + 1) % len(SHOW_MODES)]

    def next_theme(self) -> None:
        names = list(THEMES)
        self.theme = names[(names.index(self.theme) + 1) % len(names)]


def _editable(rows: list[list[Any]]) -> list[list[Entry]]:
    return [[{"segment": one} if isinstance(one, str) else dict(one) for one in row] for row in rows]
