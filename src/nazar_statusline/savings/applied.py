"""The record of what `savings --apply` has changed in one config dir, by the option's name."""

import json
from pathlib import Path
from typing import Any

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, number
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


def in_force(home: Home, config_dir: str, has_cold_check: bool) -> Applied:
    """Return those that the settings and the options still hold. The user may have taken one out by hand."""
    settings = files.read_object(f"{config_dir}/settings.json")

    def holds(edit: object) -> bool:
        place = at(edit, "path")
        return isinstance(place, list) and at(settings, *map(str, place)) == at(edit, "value")

    def is_in_force(entry: dict[str, Any]) -> bool:
        edits = entry.get("edits")
        if isinstance(edits, list):
            return all(map(holds, edits))
        return has_cold_check

    return {name: entry for name, entry in read(home, config_dir).items() if is_in_force(entry)}


def config_dirs(home: Home) -> list[str]:
    """Return the config dirs that the records name. Those of 0.4.0 name none."""
    named = (at(files.read_versioned(str(record)), "configDir") for record in Path(home.installs).glob("savings-*"))
    return [folder for folder in named if isinstance(folder, str)]


def encode(applied: Applied, config_dir: str) -> bytes:
    record = {"schemaVersion": files.SCHEMA_VERSION, "configDir": config_dir, "applied": applied}
    return json.dumps(record, indent=2).encode() + b"\n"
