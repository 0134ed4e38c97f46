"""Whether the plugin works in a config dir, and which options do nothing if it does not."""

from nazar_statusline.client import layers, settings
from nazar_statusline.config.parse import parse
from nazar_statusline.core.values import at
from nazar_statusline.doctor.installation import Fault
from nazar_statusline.install import client_version
from nazar_statusline.install.plugin_folder import plugin_launcher
from nazar_statusline.sessions.snapshots import Snapshots
from nazar_statusline.store import plugin_sighting
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

NEED_THE_PLUGIN = (
    "alerts",
    "alert_at",
    "confirm_cold_from",
    "pause_at_5h",
    "pause_at_7d",
    "pause_at_prompt",
    "pause_at_day",
)
_OLDEST_CLIENT = (2, 1, 350)
_LOADING_SECONDS = 30


def chosen_options(home: Home) -> list[str]:
    """Return the options that need the plugin, and that the user has turned on themselves."""
    values, _ = parse(files.read(home.options) or b"")
    if values.get("alerts") is False:
        values.pop("alert_at", None)
    return [name for name in NEED_THE_PLUGIN if values.get(name)]


def fault(home: Home, config_dir: str) -> Fault | None:
    """Return why the plugin does nothing. That it is missing is a fault only if a chosen option needs it."""
    needing = chosen_options(home)
    consequence = ""
    if needing:
        consequence = f", so nothing comes of {' and '.join(needing)}"
    if not any(settings.plugin_ids(config_dir).values()):
        if not needing:
            return None
        return Fault("plugin", f"the plugin is not installed{consequence}", "Run `nazar-statusline plugin install`.")
    version = client_version.in_use_now(config_dir)
    if version and version < _OLDEST_CLIENT:
        found, needed = (".".join(map(str, numbers)) for numbers in (version, _OLDEST_CLIENT))
        problem = f"the plugin needs Claude Code {needed} or later, and this is {found}{consequence}"
        return Fault("plugin", problem, "Run `claude update`, and start it again.")
    if source := _forbidden_by(config_dir):
        problem = f"allowManagedModsOnly in {source} keeps the plugin from loading{consequence}"
        return Fault("plugin", problem, "Ask your administrator about it.")
    if _was_not_loaded(home, config_dir):
        problem = f"Claude Code has not loaded the plugin in its latest session{consequence}"
        return Fault("plugin", problem, "Start it again. If this stays, it has plugins' modules turned off.")
    return None


def _forbidden_by(config_dir: str) -> str | None:
    documents = {path: files.read_object(path) for path in settings.managed_paths(config_dir)}
    sources = (documents | layers.policies_of_the_system()).items()
    return next((source for source, document in sources if at(document, "allowManagedModsOnly") is True), None)


def _was_not_loaded(home: Home, config_dir: str) -> bool:
    """Return whether a session has begun since the plugin was installed, and the plugin has not called."""
    installed_at = files.modified_at(str(plugin_launcher(home).path)) or 0
    last_seen = plugin_sighting.last_seen(home, config_dir)
    for latest in Snapshots(config_dir).latest(1):
        began_at = latest.state.first_seen_at or 0
        if began_at > installed_at:
            return last_seen is None or (last_seen < began_at - _LOADING_SECONDS and latest.state.turn > 0)
    return False
