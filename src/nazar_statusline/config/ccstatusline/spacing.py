"""What ccstatusline puts between two widgets."""

from nazar_statusline.config.ccstatusline.settings import Settings, Widget

_SPACED = {"|": " | ", "-": " - ", ",": ", "}


class Spacing:
    def __init__(self, settings: Settings) -> None:
        padding = str(settings.get("defaultPadding") or "")
        side = settings.get("defaultPaddingSide")
        self.before = "" if side == "right" else padding
        self.after = "" if side == "left" else padding
        self.default = settings.get("defaultSeparator")
        self.is_powerline = settings["powerline"].get("enabled") is True

    def between(self, left: Widget, separators: list[Widget]) -> str:
        """Return the text after the widget `left`, when these separator widgets stand before the next one."""
        merge = left.get("merge")
        if merge == "no-padding" and not separators:
            return ""
        if self.is_powerline:
            return self.after + self.before
        automatic = _spaced(self.default or "")
        middle = "" if merge else automatic
        if separators:
            middle += self._of_a_run(separators) + automatic
        return self.after + middle + self.before

    def is_joined(self, left: Widget, separators: list[Widget]) -> bool:
        """Return whether the next widget belongs to `left`, with no separator or arrow to part them."""
        return not separators and bool(left.get("merge") or not (self.is_powerline or self.default))

    def _of_a_run(self, separators: list[Widget]) -> str:
        """Return what several separators in a row draw, which is the first that is not blank."""
        usual = "|" if self.default is None else self.default
        characters = (one.get("character") for one in separators)
        texts = [_spaced(usual if character is None else character) for character in characters]
        return next((text for text in texts if text.strip()), texts[-1])


def _spaced(separator: object) -> str:
    return _SPACED.get(str(separator), str(separator))
