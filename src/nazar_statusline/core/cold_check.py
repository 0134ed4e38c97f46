"""When the plugin asks before a context is sent into a cold cache. It is off until the user turns it on."""

from __future__ import annotations

from nazar_statusline.core import formats


def is_cold_prompt(tokens: int | None, expires_at: float | None, confirm_from: int | None, now: float) -> bool:
    """Return whether to ask. A size or an expiry that is unknown holds nothing."""
    return bool(confirm_from and tokens and expires_at and tokens >= confirm_from and expires_at <= now)


def notice(tokens: int, is_compaction: bool) -> str:
    action = "sends your prompt"
    if is_compaction:
        action = "compacts all the same"
    return (
        f"The cache is cold, so ~{formats.count(tokens)} tokens would be sent again. "
        f"Enter {action}. For a new task, /clear avoids it."
    )
