"""One message from the plugin's module."""

from __future__ import annotations

from nazar_statusline.client import profile, settings
from nazar_statusline.core import plugin_payload
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.values import at, string, typed_number, whole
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
