"""The plugin's question whether to send a prompt, or `/compact`, into a cold cache."""

from __future__ import annotations

import time

from nazar_statusline.core import cold_check
from nazar_statusline.core.values import at, number, whole
from nazar_statusline.store.home import session_file
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.entry.plugin.message import Message


def why_to_confirm(message: Message) -> str | None:
    """Return the notice, the first time that something is typed after the cache has expired."""
    prompt = message.fields.get("prompt")
    is_plain = not any(at(prompt, key) for key in ("isCommand", "hasAttachments", "isInATurn"))
    is_typed_here = message.fields.get("isInteractive") and at(prompt, "origin") == "composer"
    confirm_from = message.options.confirm_cold_from
    if not (confirm_from and is_plain and is_typed_here) or message.was_uninstalled():
        return None
    now = time.time()
    tokens, expires_at = _size_and_expiry(message)
    path = f"{message.home.confirmed}/{session_file(message.session_id)}"
    was_asked = (number(at(files.read_versioned(path), "asked_at")) or 0) >= (expires_at or 0)
    if was_asked or not cold_check.is_cold_prompt(tokens, expires_at, confirm_from, now):
        return None
    files.write_versioned(path, {"asked_at": now})  # if this fails nothing is held, or Enter would never send
    return cold_check.notice(tokens or 0, is_compaction=bool(at(prompt, "isCompaction")))


def _size_and_expiry(message: Message) -> tuple[int | None, float | None]:
    """Return the context's size and its cache's expiry.

    After a resume the client knows neither until a response, but the transcript does.
    """
    payload = message.payload
    cache = at(message.fields, "usage", "promptCache")
    if cache is not None:
        expires_at = None if at(cache, "isWarm") else payload.cache_expires_at
        return whole(at(cache, "recacheTokens")), expires_at
    if not payload.tokens or not payload.transcript_path:
        return None, None
    from nazar_statusline.transcript.tail import last_used_cache

    last_used = last_used_cache(payload.transcript_path)
    return payload.tokens, last_used.expires_at if last_used else None
