"""The lasting copy of the plugin, `~/.nazar/plugin`, which is its own marketplace too."""

import json
from pathlib import Path

from nazar_statusline.install import launcher
from nazar_statusline.install.launcher import Launcher, Pins
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable, files

NAME = "nazar-statusline"
MARKETPLACE = "nazar"
_MANIFEST = ".claude-plugin/plugin.json"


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
    names = [_MANIFEST, *(f"hooks/{path.name}" for path in sorted(shipped.glob("hooks/*.js*")))]
    written = {name: (shipped / name).read_bytes() for name in names} | {
        ".claude-plugin/marketplace.json": json.dumps(marketplace, indent=2).encode() + b"\n",
        "hooks/launcher.js": f"export const LAUNCHER = {json.dumps(own.arguments())};\n".encode(),
    }
    script = launcher.silent(home, own.path, "plugin")
    return {own.path: (script, launcher.MODE)} | {folder / name: (data, None) for name, data in written.items()}


def write(home: Home) -> None:
    for path, (data, mode) in contents(home).items():
        if files.read(str(path)) != data:
            durable.write(path, data, mode)
