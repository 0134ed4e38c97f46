"""The settings files and policies that bear on a folder, and which of them decides a key."""

import getpass
import plistlib
import sys
from contextlib import suppress
from pathlib import Path

from nazar_statusline.client import settings
from nazar_statusline.core.values import at
from nazar_statusline.system import codec, files

_PROFILES = Path("/Library/Managed Preferences")
_PROFILE_NAME = "com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


class Layers:
    """`documents` are those that the client takes, the weakest first.

    `skipped` names the key that it rejects, or None.
    """

    def __init__(self, config_dir: str, folder: str | None, repository_root: str | None) -> None:
        self.managed = settings.managed_paths(config_dir)
        self.documents: dict[str, dict[str, object]] = {}
        self.skipped: dict[str, str | None] = {}
        for path in settings.paths(config_dir, folder, repository_root):
            document = files.read_object(path)
            if document is None:
                if (files.read(path) or b"").strip():
                    self.skipped[path] = None
            elif key := settings.rejected_key(document):
                self.skipped[path] = key
            else:
                self.documents[path] = document
        of_the_system = policies_of_the_system()
        from_the_server = {path: self.documents.pop(path) for path in self.managed[-1:] if path in self.documents}
        self.documents |= of_the_system | from_the_server
        self.managed += of_the_system

    def deciding(self, *keys: str) -> tuple[str, object]:
        """Return the file that decides a key, and its value.

        Files are merged deeply, so each value comes from the strongest file that has it.
        """
        holders = [(path, at(document, *keys)) for path, document in self.documents.items()]
        return next(((path, value) for path, value in reversed(holders) if value is not None), ("", None))

    def fix(self, path: str, key: str) -> str:
        if path in self.managed:
            return f"Ask your administrator about {key}."
        return f"Remove {key} from that file."


def policies_of_the_system() -> dict[str, dict[str, object]]:
    """Return the managed settings that are no JSON file, by their source, from the weakest to the strongest."""
    found = {}
    if sys.platform == "win32":
        import winreg

        for name in ("HKEY_CURRENT_USER", "HKEY_LOCAL_MACHINE"):
            with suppress(OSError), winreg.OpenKey(getattr(winreg, name), _REGISTRY_KEY) as key:
                written = str(winreg.QueryValueEx(key, "Settings")[0])
                found[f"the registry key {name}\\{_REGISTRY_KEY}"] = codec.parse_object(written.encode()) or {}
    elif _PROFILES.is_dir():
        for path in (_PROFILES / _PROFILE_NAME, _PROFILES / getpass.getuser() / _PROFILE_NAME):
            with suppress(Exception):  # plistlib has no one error for a damaged file
                found[f"the profile {path}"] = dict(plistlib.loads(path.read_bytes()))
    return found
