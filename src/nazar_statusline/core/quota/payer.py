"""Which work draws on a subscription's window, and the reasons why other work does not."""

from functools import cache

from nazar_statusline.core import models

API_KEY = "apiKey"
PROVIDER = "otherProvider"
FAST_MODE = "fastMode"
CREDITS = "credits"
LOGIN = "otherLogin"
REASONS = {
    API_KEY: "on an API key",
    PROVIDER: "with another provider",
    FAST_MODE: "in fast mode",
    CREDITS: "on usage credits",
    LOGIN: "on another login",
}


@cache
def paid_otherwise(
    credential: str | None, model: str | None, is_fast: bool, outside_the_plan: tuple[str, ...] = ()
) -> str | None:
    """Return why a response draws on no subscription's window, or None if it does."""
    if credential == "cloud" or (model and not models.is_claude(model)):
        return PROVIDER
    if credential in ("key", "token"):
        return API_KEY
    if is_fast:
        return FAST_MODE
    if any(family in (model or "").lower() for family in outside_the_plan):
        return CREDITS
    return None
