"""Build our rows and options from its lines and settings."""

from collections import Counter
from typing import Any

from nazar_statusline.config import entries
from nazar_statusline.config.ccstatusline.colours import Palette
from nazar_statusline.config.ccstatusline.imported import Imported
from nazar_statusline.config.ccstatusline.settings import Settings, Widget
from nazar_statusline.config.ccstatusline.spacing import Spacing
from nazar_statusline.config.ccstatusline.widgets import Counterpart, nearest, own_text
from nazar_statusline.config.kinds import LONGEST_SEPARATOR
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean, items, number, whole
from nazar_statusline.line.paint.powerline import POINTING_LEFT

Entry = dict[str, Any]
_HAVE_THEIR_OWN_LABEL = ("5h", "7d", "cache", "tokens", "worktree", "style")
_HAVE_A_WIDTH = ("custom-command", "git-branch", "git-root-dir")
_MOST_GLYPHS = 16


def convert(settings: Settings) -> Imported:
    imported = Imported()
    palette = Palette(settings, imported)
    spacing = Spacing(settings)
    rows = [_Row(settings, palette, spacing, imported).made_of(line) for line in settings["lines"]]
    rows = [row for row in rows if any(entry["segment"] != "fill" for entry in row)]
    if not rows:
        missing = ""
        if imported.left_out:
            missing = f": {', '.join(imported.left_out)}"
        raise Refusal(f"no widget of this layout has a counterpart here{missing}. Nothing was changed.")
    if len(rows) > entries.MOST_ROWS or max(map(len, rows)) > entries.MOST_IN_A_ROW:
        raise Refusal(
            f"a layout can have {entries.MOST_ROWS} rows of {entries.MOST_IN_A_ROW} segments. Nothing was changed."
        )
    separator = _take_out_the_usual_separator(rows)
    if any("separator" in entry or entry.get("join") for row in rows for entry in row):
        for name in ("separator", "merge"):
            imported.differs(name, "beside a widget that shows nothing, the gap can differ")
    imported.options = {
        "rows": [[entry if len(entry) > 1 else entry["segment"] for entry in row] for row in rows],
        "separator": separator,
        "theme": "powerline" if spacing.is_powerline else None,
        "color": False if settings.get("colorLevel") == 0 else None,
        **_powerline_options(settings, palette),
    }
    _name_what_is_not_followed(settings, spacing, imported)
    return imported


class _Row:
    """One row as it is converted.

    `gap` is what it would draw between the last entry and the next, not counting the separators since.
    """

    def __init__(self, settings: Settings, palette: Palette, spacing: Spacing, imported: Imported) -> None:
        self.settings = settings
        self.palette = palette
        self.spacing = spacing
        self.imported = imported
        self.entries: list[Entry] = []
        self.last: Widget | None = None
        self.separators: list[Widget] = []
        self.gap = ""
        self.is_joined = True

    def made_of(self, line: list[Widget]) -> list[Entry]:
        for widget in line:
            text = own_text(widget)
            if widget["type"] == "separator":
                self.separators.append(widget)
            elif widget["type"] == "flex-separator":
                self._add_fill()
            elif widget.get("hide") is True:
                self.imported.leave_out(f"{widget['type']} (hidden)")
            elif text and text.isspace() and not self.spacing.is_powerline:
                self._pass(widget)
                self.gap += text
            elif found := nearest(widget):
                self._add(widget, found, text or "")
            elif text != "":
                self.imported.leave_out(widget["type"])
        return self.entries

    def _pass(self, widget: Widget) -> None:
        if self.last:
            self.gap += self.spacing.between(self.last, self.separators)
            self.is_joined &= self.spacing.is_joined(self.last, self.separators)
        self.last = widget
        self.separators = []

    def _add_fill(self) -> None:
        if self.last and self.separators and not self.spacing.is_powerline:
            self.imported.differs("separator", "none is drawn before a flex-separator")
        if self.settings.get("flexMode", "full") != "full":
            self.imported.differs("flexMode", "a row takes the whole width")
        self.entries.append({"segment": "fill"})
        self.last = None
        self.separators = []
        self.gap = ""
        self.is_joined = True

    def _add(self, widget: Widget, found: Counterpart, text: str) -> None:
        for how in found.differences:
            self.imported.differs(widget["type"], how)
        if found.segment == "git" and any(entry["segment"] == "git" for entry in self.entries):
            return
        self._pass(widget)
        entry = self._entry(widget, found)
        if self.entries and self.entries[-1]["segment"] != "fill":
            if self.is_joined or entries.joins_by_itself(found.segment):
                entry["join"] = self.is_joined
            if self.is_joined or not self.spacing.is_powerline:
                entry["separator"] = self._fitted(self.gap + text.removesuffix(text.lstrip()))
        self.entries.append(entry)
        self.gap = text.removeprefix(text.rstrip())
        self.is_joined = True

    def _fitted(self, gap: str) -> str:
        fitted = clean(gap)[:LONGEST_SEPARATOR]
        if fitted != gap:
            self.imported.differs("separator", f"is cut to {LONGEST_SEPARATOR} printable characters")
        return fitted

    def _entry(self, widget: Widget, found: Counterpart) -> Entry:
        settings = self.settings
        name = found.segment.partition(":")[0]
        entry: Entry = {"segment": found.segment}
        is_raw = widget.get("rawValue") is True or settings.get("minimalistMode") is True
        if found.label and not is_raw:
            entry["label"] = clean(found.label)[:40]
        elif name in _HAVE_THEIR_OWN_LABEL or (name == "version" and is_raw):
            entry["label"] = ""
        entry |= self.palette.of(widget, found.colour)
        if widget.get("bold") is True or settings.get("globalBold") is True:
            entry["bold"] = True
        if widget["type"] in _HAVE_A_WIDTH and (most := whole(widget.get("maxWidth"), 1000)):
            entry["max_width"] = most
            self.imported.differs(widget["type"], "is cut with …, not with three dots")
        if name == "command":
            self.imported.commands.append(str(widget["commandPath"]))
            if milliseconds := number(widget.get("timeout")):
                entry["timeout"] = min(30, max(0.01, milliseconds / 1000))
        lifetime_key = "gitCacheTtlSeconds"
        if name == "command":
            lifetime_key = "customCommandCacheTtlSeconds"
        if entries.is_asked(name) and (lifetime := number(settings.get(lifetime_key), 86_400)) is not None:
            entry["every"] = lifetime
        return entry


def _take_out_the_usual_separator(rows: list[list[Entry]]) -> str | None:
    """Make the most frequent separator the line's, and return it. An entry keeps its own only where that differs."""
    placed = [entry for row in rows for entry in row if "separator" in entry]
    used = Counter(entry["separator"] for entry in placed if not entry.get("join"))
    usual: str | None = used.most_common(1)[0][0] if used else None
    for entry in placed:
        if entry["separator"] == (" " if entry.get("join") else usual):
            del entry["separator"]
    return usual


def _powerline_options(settings: Settings, palette: Palette) -> dict[str, object]:
    theirs = settings["powerline"]
    (texts, backgrounds) = palette.of_the_theme()
    options = {
        "start": _glyphs(theirs.get("startCaps", [])),
        "between": _glyphs(theirs.get("separators", ["\ue0b0"])),
        "end": _glyphs(theirs.get("endCaps", [])),
        "backgrounds": backgrounds,
        "colors": texts,
        "continues": theirs.get("continueThemeAcrossLines") is True or None,
    }
    if not palette.is_powerline:
        return {f"powerline.{key}": None for key in options}
    return {f"powerline.{key}": value for key, value in options.items()}


def _glyphs(theirs: object) -> list[str]:
    listed = items(theirs)[:_MOST_GLYPHS]
    return [clean(str(glyph))[:LONGEST_SEPARATOR] for glyph in listed] or [""]


def _name_what_is_not_followed(settings: Settings, spacing: Spacing, imported: Imported) -> None:
    widgets = [widget for line in settings["lines"] for widget in line]
    powerline = settings["powerline"]
    if settings.get("numberFormat"):
        imported.leave_out("numberFormat")
    if spacing.is_powerline:
        arrows = _glyphs(powerline.get("separators", ["\ue0b0"]))
        inverted = powerline.get("separatorInvertBackground")
        flags = [*items(inverted), *[False] * len(arrows)]
        if any((arrow in POINTING_LEFT) != bool(flag) for arrow, flag in zip(arrows, flags, strict=False)):
            imported.differs("separatorInvertBackground", "an arrow's colours follow the way that it points")
        if powerline.get("autoAlign"):
            imported.leave_out("autoAlign")
        if (spacing.before, spacing.after) != (" ", " "):
            imported.differs("defaultPadding", "a block has one space on each side")
        if settings.get("colorLevel") == 0:
            imported.differs("powerline", "without colours there are no blocks")
        return
    separators = [widget for widget in widgets if widget["type"] == "separator"]
    is_coloured = any(one.get("color") or one.get("backgroundColor") for one in separators)
    if is_coloured or settings.get("inheritSeparatorColors"):
        imported.differs("separator", "has no colour")
    padding = spacing.before + spacing.after
    if padding.strip() or (padding and any(widget.get("backgroundColor") for widget in widgets)):
        imported.differs("defaultPadding", "has no colour, and is left out at the ends of a row")
