"""How counts, percentages and lengths of time are written."""

from __future__ import annotations

MINUTE, HOUR, DAY = 60, 3600, 86_400
QUARTER_HOUR = 900  # no time zone has its midnight within one
PLACEHOLDER = "context ?"  # the line when nothing at all is known


def count(tokens: int) -> str:
    """850, 3.4k, 38k, 132k, 1M, 1.2M, 2.4B."""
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
    """132k/1M, or as much of that as is known."""
    return "/".join(count(part) for part in (tokens, window) if tokens and part)


def signed_count(tokens: int) -> str:
    return ("-" if tokens < 0 else "+") + count(abs(tokens))


def whole_percent(value: float) -> int:
    """Rounded down, so that 99.6 is not 100, but only after float noise is gone."""
    return int(round(value, 6))


def percent(value: float) -> str:
    return f"{whole_percent(value)}%"


def share(fraction: float) -> str:
    """An estimated part of a whole: ~34%, or <1%."""
    return "<1%" if 0 < fraction < 0.005 else f"~{round(100 * fraction)}%"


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
    return duration(seconds) if seconds < MINUTE else "~" + duration(seconds)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def turns(left: int) -> str:
    if left < 1:
        return "<1 turn"
    return "~1 turn" if left == 1 else f"~{left} turns"


def model_name(name: str) -> str:
    is_address = name.startswith("arn:") or "anthropic.claude" in name
    return _model_at(name) if is_address else name


def _model_at(address: str) -> str:
    """A cloud's address for a model is cut down to the model.

    `arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-1-20250805-v1:0` gives `claude-opus-4-1`.
    """
    short = address.rpartition("/")[2].rpartition("anthropic.")[2].partition(":")[0]
    parts = short.split("-")
    while len(parts) > 1 and _is_date_or_revision(parts[-1]):
        parts.pop()
    return "-".join(parts) or "Bedrock"


def _is_date_or_revision(part: str) -> bool:
    return (len(part) == 8 and part.isdigit()) or (part.startswith("v") and part[1:].isdigit())
