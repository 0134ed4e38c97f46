"""When the plugin holds the user's work. Both rules are off until the user turns them on, and a doubt holds nothing."""

from __future__ import annotations

from nazar_statusline.core import formats, quota

_CLOCK_SLACK_SECONDS = 300


def window_to_wait_for(
    windows: list[quota.QuotaWindow], pause_at: float | None, now: float
) -> quota.QuotaWindow | None:
    """Within a window the figure only rises, so a reading of any age will do until its reset."""
    for window in windows:
        if pause_at and window.name == quota.FIVE_HOUR and window.percent >= pause_at and window.resets_at:
            return window if 0 < window.resets_at - now <= 5 * formats.HOUR + _CLOCK_SLACK_SECONDS else None
    return None


def pause_notice(window: quota.QuotaWindow, reset_clock: str) -> str:
    used = formats.percent(window.percent)
    return f"Paused until {reset_clock}: the 5h quota is {used} used (pause_at_5h). Esc stops."


def is_cold_prompt(tokens: int | None, expires_at: float | None, confirm_from: int | None, now: float) -> bool:
    return bool(confirm_from and tokens and expires_at and tokens >= confirm_from and expires_at <= now)


def cold_notice(tokens: int) -> str:
    return (
        f"The cache is cold, so ~{formats.count(tokens)} tokens would be sent again. "
        "Enter sends your prompt. For a new task, /clear avoids it."
    )
