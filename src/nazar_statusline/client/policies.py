"""Managed settings that are no JSON file: a configuration profile on macOS, and the registry on Windows."""

import getpass
import plistlib
import sys
from contextlib import suppress
from pathlib import Path

from nazar_statusline.system import codec

_PROFILES = Path("/Library/Managed Preferences")
_PROFILE_NAME = "com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def of_the_system() -> dict[str, dict[str, object]]:
    """Return the system's policies by the name of their source, from the weakest to the strongest."""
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
