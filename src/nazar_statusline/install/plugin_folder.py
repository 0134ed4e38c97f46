"""The lasting copy of the plugin, `~/.nazar/plugin`, which is its own marketplace too."""

import json
from pathlib import Path

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at
from nazar_statusline.install import launcher
from nazar_statusline.install.launcher import Launcher, Pins
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable, files

NAME = "nazar-statusline"
MARKETPLACE = "nazar"
_MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE_FILE = ".claude-plugin/marketplace.json"


def plugin_launcher(home: Home) -> Launcher:
    return Launcher.named(home, "-plugin")


def contents(home: Home) -> dict[Path, tuple[bytes, int | None]]:
    """Return each file with its mode. The launcher is among them, and alone knows where the package is."""
    shipped = Path(Pins.running().package, "plugin")
    folder = Path(home.plugin)
    own = plugin_launcher(home)
    manifest = json.loads((shipped / _MANIFEST).read_bytes())
    marketplace = {
        "name": MARKETPLACE,
        "description": manifest["description"],
        "owner": manifest["author"],
        "plugins": [{"name": NAME, "description": manifest["description"], "source": "./"}],
    }
    written = {name: (shipped / name).read_bytes() for name in _shipped_names()} | {
        _MARKETPLACE_FILE: json.dumps(marketplace, indent=2).encode() + b"\n",
        "hooks/launcher.js": (
            f"export const LAUNCHER = {json.dumps(own.arguments())};\n"
            f"export const INSTALLED_IN = {json.dumps(home.root)};\n"
        ).encode(),
    }
    script = launcher.silent(home, own.path, "plugin")
    return {own.path: (script, launcher.MODE)} | {folder / name: (data, None) for name, data in written.items()}


def _shipped_names() -> list[str]:
    modules = Path(Pins.running().package, "plugin").glob("hooks/*.js*")
    return [_MANIFEST, *(f"hooks/{path.name}" for path in sorted(modules))]


def written_files(home: Home) -> list[Path]:
    """Return the files of our copy that are there."""
    if not is_ours(home):
        return []
    paths = (Path(home.plugin, name) for name in (*_shipped_names(), _MARKETPLACE_FILE))
    return list(filter(Path.exists, paths))


def is_ours(home: Home) -> bool:
    return at(files.read_object(f"{home.plugin}/{_MANIFEST}"), "name") == NAME


def write(home: Home) -> None:
    has_our_launcher = plugin_launcher(home).pins() is not None  # which is written first
    if files.names(home.plugin) and not (is_ours(home) or has_our_launcher):
        raise Refusal(f"{home.plugin} holds files that we did not write. Move them, or choose another NAZAR_HOME.")
    for path, (data, mode) in contents(home).items():
        if files.read(str(path)) != data:
            durable.write(path, data, mode)
