"""The record of what `savings --apply` has changed in one config dir, by the option's name."""

import json
from pathlib import Path
from typing import Any

from nazar_statusline.client import profile
from nazar_statusline.core.values import number
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

Applied = dict[str, dict[str, Any]]


def path(home: Home, config_dir: str) -> Path:
    return Path(home.installs, f"savings-{profile.account_key(config_dir)}.json")


def read(home: Home, config_dir: str) -> Applied:
    """Return each option's entry. Its `at` is when it was applied."""
    applied = (files.read_versioned(str(path(home, config_dir))) or {}).get("applied")
    entries = applied.items() if isinstance(applied, dict) else ()
    return {name: entry for name, entry in entries if isinstance(entry, dict) and number(entry.get("at"))}


def encode(applied: Applied) -> bytes:
    return json.dumps({"schemaVersion": files.SCHEMA_VERSION, "applied": applied}, indent=2).encode() + b"\n"
