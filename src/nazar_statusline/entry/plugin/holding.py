"""The plugin's two questions: whether to send a prompt into a cold cache, and whether a request has to wait."""

from __future__ import annotations

import time

from nazar_statusline.client import profile
from nazar_statusline.config.load import load
from nazar_statusline.core import holds
from nazar_statusline.core.context.policy import is_on
from nazar_statusline.core.quota import QuotaWindow, logins
from nazar_statusline.core.values import at, number, typed_number, whole
from nazar_statusline.store import pauses
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files
from nazar_statusline.system.calls import getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.payload import Payload
    from nazar_statusline.options.model import Options

_WAIT_SECONDS, _LOOK_SECONDS = 60, 0.5
_OTHER_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_PAYING_BY_THE_TOKEN = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")  # only whether they are set matters


class Holder:
    def __init__(self, home: Home, options: Options, message: dict[str, object], payload: Payload) -> None:
        self.home = home
        self.options = options
        self.message = message
        self.payload = payload

    def orders(self) -> dict[str, object]:
        """What lets the plugin tell, without starting a process, that a prompt or a request is none of our business."""
        window = self._window()
        return {
            "asksOnPrompts": bool(self.options.confirm_cold_from or self.options.pause_at_5h),
            "pauseAt": self.options.pause_at_5h or None,
            "reachedUntil": window.resets_at if window else None,
        }

    def why_to_confirm(self) -> str | None:
        """The first time that a prompt is typed after the cache has expired."""
        prompt, now = self.message.get("prompt"), time.time()
        is_plain = not any(at(prompt, key) for key in ("isCommand", "hasAttachments", "isInATurn"))
        is_typed_here = self.message.get("isInteractive") and at(prompt, "origin") == "composer"
        if not (self.options.confirm_cold_from and is_plain and is_typed_here):
            return None
        tokens, expires_at = self._cache()
        path = f"{self.home.confirmed}/{session_file(self.payload.session_id)}"
        asked_at = number(at(files.read_versioned(path), "asked_at")) or 0
        if not holds.is_cold_prompt(tokens, expires_at, self.options.confirm_cold_from, now) or asked_at >= (
            expires_at or 0
        ):
            return None
        files.write_versioned(path, {"asked_at": now})  # if this fails nothing is held, or Enter would never send
        return holds.cold_notice(tokens or 0)

    def _cache(self) -> tuple[int | None, float | None]:
        """Its size and expiry. After a resume the client knows neither until a response, but the transcript does."""
        if (cache := at(self.message, "usage", "promptCache")) is not None:
            expires_at = None if at(cache, "isWarm") else self.payload.cache_expires_at
            return whole(at(cache, "recacheTokens")), expires_at
        if not self.payload.tokens or not self.payload.transcript_path:
            return None, None
        from nazar_statusline.transcript.tail import last_used_cache

        last_used = last_used_cache(self.payload.transcript_path)
        return self.payload.tokens, last_used.expires_at if last_used else None

    def begin_pause(self) -> dict[str, object] | None:
        window = self._window()
        if window is None or window.resets_at is None:
            return None
        pid = whole(typed_number(str(self.message.get("pid"))))
        pauses.begin(self.home, self.payload.session_id, pid, window.resets_at)
        reset_clock = time.strftime("%H:%M", time.localtime(window.resets_at))
        return {"until": window.resets_at, "text": holds.pause_notice(window, reset_clock)}

    def wait(self) -> dict[str, object]:
        """For a minute at most. It goes by the wall clock, which runs on while a laptop sleeps."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < deadline and self._window():
            time.sleep(_LOOK_SECONDS)
            if not pauses.paused_until(self.home, self.payload.session_id, time.time()):
                break
            self.options = load(self.home)  # turning the option off ends a pause too
        return {"hasWaited": True}

    def end_pause(self) -> dict[str, object]:
        pauses.end(self.home, self.payload.session_id)
        return {}

    def _window(self) -> QuotaWindow | None:
        if not self.options.pause_at_5h:
            return None
        own, now = self.payload.quota, time.time()
        known = QuotaJournal(self.home, profile.account_key(profile.config_dir())).logins
        if own:
            windows = logins.login_of(logins.offer(known, own, logins.FIRST, now), own, now) or own
        else:  # before its first response, a process is taken to share the quota that was heard of last
            has_no_quota = any(map(getenv, _PAYING_BY_THE_TOKEN)) or any(
                is_on(getenv(name)) for name in _OTHER_PROVIDERS
            )
            windows = [] if has_no_quota else logins.latest(known, now)
        return holds.window_to_wait_for(windows, self.options.pause_at_5h, now)
