"""The user's options, with their defaults. `options.spec` describes and checks each one."""

from __future__ import annotations

SHOW_MODES = ("previous", "above", "before", "own", "none")


class Options:
    show = "previous"
    preset = "context"
    rows: list[list[str]] | None = None
    separator: str | None = None
    theme = "default"
    glyphs = "unicode"
    color = True
    thresholds: list[float] = [50, 70, 90]  # percent up to 100, tokens above
    spark_width = 8
    compact_min = 5000
    window: int | None = None
    reserve = 33_000
    fresh_seconds = 120
    history_days = 90
    guard_context: list[float] = [75, 90]
    guard_quota: list[float] = [90]
    guard_context_message = (
        "Context is {share}% of the way to auto-compaction: {tokens} of {window} tokens are in use, about {left} left."
    )
    guard_quota_message = "The {name} quota is {percent}% used and resets in {reset}."
    version = 1
    has_mistake = False

    def __init__(self, values: dict[str, object] | None = None) -> None:
        self.__dict__.update(values or {})
