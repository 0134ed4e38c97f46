"""How counts, percentages and lengths of time are written."""

from __future__ import annotations

MINUTE, HOUR, DAY = 60, 3600, 86_400
PLACEHOLDER = "context ?"  # the line when nothing at all is known


def count(tokens: int) -> str:
    """850, 3.4k, 38k, 132k, 1M, 1.2M."""
    if tokens < 1000:
        return str(tokens)
    if tokens < 100_000:
        return f"{(tokens + 50) // 100 / 10:g}k"
    if tokens < 999_500:
        return f"{(tokens + 500) // 1000}k"
    return f"{(tokens + 50_000) // 100_000 / 10:g}M"


def fill(tokens: int | None, window: int | None) -> str:
    """132k/1M, or as much of that as is known."""
    return "/".join(count(part) for part in (tokens, window) if tokens and part)


def signed_count(tokens: int) -> str:
    return ("-" if tokens < 0 else "+") + count(abs(tokens))


def whole_percent(value: float) -> int:
    """Rounded down, so that 99.6 is not 100, but only after float noise is gone."""
    return int(round(value, 6))


def percent(value: float) -> str:
    return f"{whole_percent(value)}%"


def duration(seconds: float) -> str:
    """<1m, 42m, 2h54m, 4d."""
    if seconds < MINUTE:
        return "<1m"
    if seconds >= 2 * DAY:
        return f"{round(seconds / DAY)}d"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    if hours >= 24:
        return f"{hours // 24}d" + (f"{hours % 24}h" if hours % 24 else "")
    return (f"{hours}h" if hours else "") + (f"{minutes}m" if minutes else "")


def countdown(seconds: float) -> str:
    return "~" + duration(seconds)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def turns(left: int) -> str:
    return "<1 turn" if left < 1 else "~1 turn" if left == 1 else f"~{left} turns"
