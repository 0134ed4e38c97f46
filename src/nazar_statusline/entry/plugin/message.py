"""One message from the plugin's module."""

from __future__ import annotations

import time

from nazar_statusline.client import profile, settings
from nazar_statusline.core import plugin_payload, quota
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota import logins
from nazar_statusline.core.values import at, items, number, string, typed_number, whole
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Options
    from nazar_statusline.store.home import Home


class Message:
    """What the module has sent. `work` names the prompt that a request follows from."""

    def __init__(self, home: Home, options: Options, fields: dict[str, object]) -> None:
        self.home = home
        self.options = options
        self.fields = fields
        self.kind = fields.get("kind")
        self.payload = Payload(plugin_payload.as_payload(fields, timestamps.read))
        self.session_id = self.payload.session_id
        self.pid = whole(typed_number(str(fields.get("pid"))))
        self.work = string(fields.get("work"))
        self.account = profile.account_key(profile.config_dir())

    def prompt(self, work: str | None) -> object:
        """Return what the module has counted of a piece of work, if it has sent that."""
        prompts = items(self.fields.get("prompts"))
        return next((one for one in prompts if at(one, "work") == work), None)

    @property
    def heard_at(self) -> float:
        """When the process heard its quota."""
        milliseconds = number(self.fields.get("heardAt"))
        return milliseconds / 1000 if milliseconds else time.time()

    def known_logins(self) -> list[logins.Login]:
        return QuotaJournal(self.home, self.account).logins

    def newest_windows(self) -> list[quota.QuotaWindow]:
        """Return the newest figures of the windows that this process draws on. One that has heard none has none."""
        own = self.payload.quota
        newest = {window.name: window for window in own}
        for window in own:
            window.observed_at = self.heard_at
        for shared in logins.shown_by(self.known_logins(), own, time.time()) if own else ():
            heard = newest.get(shared.name)
            if heard is None or heard is shared:
                continue
            is_as_new = shared.observed_at >= heard.observed_at or shared.percent == heard.percent
            if is_as_new or heard.lags_behind_used_up(shared):
                newest[shared.name] = shared
            else:  # its own render has not come yet
                heard.follow(shared)
        return list(newest.values())

    @property
    def is_typed_prompt(self) -> bool:
        return at(self.fields, "prompt", "origin") in ("composer", "bridge")

    @property
    def can_be_seen(self) -> bool:
        return bool(self.fields.get("hasSurface", self.fields.get("isInteractive", True)))

    def is_plugin_in_settings(self) -> bool:
        return any(settings.plugin_ids(profile.config_dir()).values())

    def was_uninstalled(self) -> bool:
        """Return whether the plugin has left the settings.

        A client keeps the module until it exits, and that must hold nothing any more.
        """
        return bool(self.fields.get("wasInSettings")) and not self.is_plugin_in_settings()
