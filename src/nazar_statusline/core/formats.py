"""How counts, percentages and lengths of time are written."""

from __future__ import annotations

MINUTE = 60
HOUR = 3600
DAY = 86_400
QUARTER_HOUR = 900  # no time zone has its midnight within one
PLACEHOLDER = "context ?"  # the line when nothing at all is known


def count(tokens: int) -> str:
    """Write a count as in 850, 3.4k, 38k, 132k, 1M, 1.2M or 2.4B."""
    if tokens < 1000:
        return str(tokens)
    if tokens < 100_000:
        return f"{(tokens + 50) // 100 / 10:g}k"
    if tokens < 999_500:
        return f"{(tokens + 500) // 1000}k"
    if tokens < 999_950_000:
        return f"{(tokens + 50_000) // 100_000 / 10:g}M"
    return f"{(tokens + 50_000_000) // 100_000_000 / 10:g}B"


def fill(tokens: int | None, window: int | None) -> str:
    """Write a fill as in 132k/1M, or as much of that as is known."""
    return "/".join(count(part) for part in (tokens, window) if tokens and part)


def signed_count(tokens: int) -> str:
    return ("-" if tokens < 0 else "+") + count(abs(tokens))


def whole_percent(value: float) -> int:
    """Round a percentage down, so that 99.6 is not 100, but only after float noise is gone."""
    return int(round(value, 6))


def percent(value: float) -> str:
    return f"{whole_percent(value)}%"


def share(fraction: float) -> str:
    """Return an estimated part of a whole: ~34%, or <1%."""
    if 0 < fraction < 0.005:
        return "<1%"
    return f"~{round(100 * fraction)}%"


def duration(seconds: float) -> str:
    """Write a duration as in <1m, 42m, 2h54m or 4d."""
    if seconds < MINUTE:
        return "<1m"
    if seconds >= 2 * DAY:
        return f"{round(seconds / DAY)}d"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    if hours >= 24:
        return f"{hours // 24}d" + (f"{hours % 24}h" if hours % 24 else "")
    if not hours:
        return f"{minutes}m"
    if not minutes:
        return f"{hours}h"
    return f"{hours}h{minutes}m"


def countdown(seconds: float) -> str:
    if seconds < MINUTE:
        return duration(seconds)
    return "~" + duration(seconds)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def plural(number: int, noun: str) -> str:
    if number == 1:
        return f"{number} {noun}"
    return f"{number} {noun}s"


def turns(left: int) -> str:
    if left < 1:
        return "<1 turn"
    if left == 1:
        return "~1 turn"
    return f"~{left} turns"
