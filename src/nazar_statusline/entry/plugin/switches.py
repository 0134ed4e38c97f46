"""The switches of `/nazar`. Each is a `config` command, so that the options file has one writer."""

from __future__ import annotations

from nazar_statusline.core import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options


def switches(options: Options, is_subscriber: bool) -> list[dict[str, object]]:
    """Return the switches. Those with a `key` have a figure, which the pane lets the user change."""
    cold = options.confirm_cold_from
    alerts = ["config", "set", "alerts", "false" if options.alerts else "true"]
    return [
        {"hotkey": "a", "label": f"alerts {'on' if options.alerts else 'off'}", "arguments": alerts},
        _limit("c", "cold check", "confirm_cold_from", formats.count(cold) if cold else None, "100000"),
        _limit("p", "5h pause", "pause_at_5h", _percent(options.pause_at_5h), "90"),
        _limit("w", "7d pause", "pause_at_7d", _percent(options.pause_at_7d), "90"),
        _limit("f", "prompt fuse", "pause_at_prompt", options.pause_at_prompt, "15%" if is_subscriber else "$5"),
        _limit("d", "day fuse", "pause_at_day", options.pause_at_day, "allowance" if is_subscriber else "$40"),
    ]


def _percent(value: float | None) -> str | None:
    return f"{value:g}%" if value else None


def _limit(hotkey: str, name: str, key: str, state: str | None, usual: str) -> dict[str, object]:
    arguments = ["config", "unset", key] if state else ["config", "set", key, usual]
    return {"hotkey": hotkey, "label": f"{name} {state or 'off'}", "arguments": arguments, "key": key, "example": usual}
