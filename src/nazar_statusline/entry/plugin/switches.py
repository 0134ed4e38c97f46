"""The switches of `/nazar`. Each is a `config` command, so that the options file has one writer."""

from __future__ import annotations

from nazar_statusline.core import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options


def switches(options: Options) -> list[dict[str, object]]:
    cold = options.confirm_cold_from
    return [
        _switch("a", "alerts", "on" if options.alerts else "", ["set", "alerts", "true"], ["set", "alerts", "false"]),
        _number("c", "cold check", formats.count(cold) if cold else "", "confirm_cold_from", 100_000),
        _number("p", "5h pause", _percent(options.pause_at_5h), "pause_at_5h", 90),
        _number("w", "7d pause", _percent(options.pause_at_7d), "pause_at_7d", 90),
    ]


def _percent(value: float | None) -> str:
    return f"{value:g}%" if value else ""


def _number(hotkey: str, name: str, state: str, key: str, value: int) -> dict[str, object]:
    return _switch(hotkey, name, state, ["set", key, str(value)], ["unset", key])


def _switch(hotkey: str, name: str, state: str, turn_on: list[str], turn_off: list[str]) -> dict[str, object]:
    arguments = turn_off if state else turn_on
    return {"hotkey": hotkey, "label": f"{name} {state or 'off'}", "arguments": ["config", *arguments]}
