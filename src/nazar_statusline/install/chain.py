"""The install record of one config dir, and the launcher that goes with it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nazar_statusline.client import profile
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import command_text, ownership
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import command_in
from nazar_statusline.system import files, paths

Record = dict[str, Any]


@dataclass(frozen=True)
class Slot:
    """The first config dir gets `chain.json` and the plain launcher name. Each further one gets a key in both."""

    record_path: Path
    launcher: Launcher

    @classmethod
    def keyed(cls, home: Home, suffix: str) -> Self:
        if suffix:
            record_path = Path(home.installs, f"chain{suffix}.json")
        else:
            record_path = Path(home.first_record)
        return cls(record_path, Launcher.named(home, suffix))

    @classmethod
    def all_in(cls, home: Home) -> list[Self]:
        suffixes = [Path(path).stem.removeprefix("chain") for path in home.further_records()]
        return [cls.keyed(home, suffix) for suffix in ("", *suffixes)]

    @classmethod
    def of(cls, home: Home, settings: Settings) -> Self:
        first, *_ = slots = cls.all_in(home)
        for slot in slots:
            if ownership.same_path(slot.settings_path or "", settings.path):
                return slot
        # Settings that came from another machine keep the launcher that they name, if no other config dir has it.
        key = re.search(r"nazar-statusline(-[0-9a-f]{16})", settings.command)
        for slot in (cls.keyed(home, key[1] if key else ""), first):
            if ownership.mentions(settings.command, slot.launcher.path) and not slot._serves_another():
                return slot
        # A launcher without a record may still be serving another config dir.
        if not first.settings_path and not first.launcher.path.exists():
            return first
        config_dir = settings.path.parent.as_posix()
        return cls.keyed(home, "-" + profile.path_key(paths.under_home(config_dir) or config_dir))

    def _serves_another(self) -> bool:
        """Return whether the slot belongs to other settings.

        A record that was synced from another machine names a settings file that is not here.
        """
        return bool(self.settings_path) and Path(self.settings_path or "").exists()

    @property
    def settings_path(self) -> str | None:
        path = (files.read_object(str(self.record_path)) or {}).get("settingsPath")
        if not isinstance(path, str):
            return None
        return path

    def read(self) -> Record | None:
        """Return the record, or None if it is missing or damaged."""
        record = files.read_object(str(self.record_path))
        version = (record or {}).get("schemaVersion")
        if isinstance(version, int) and version > files.SCHEMA_VERSION:
            raise Refusal(f"{self.record_path} was written by a newer nazar-statusline. Upgrade, then try again.")
        if version == files.SCHEMA_VERSION:
            return record
        return None


def encode(record: Record) -> bytes:
    return json.dumps(record, indent=2).encode() + b"\n"


def displaced(record: Record) -> dict[str, Any]:
    """Return the earlier status line, in the form of `Settings.status_line`."""
    if "previous" in record:
        return {"statusLine": record["previous"]}
    return {}


def describing(original: Settings, backup: Path | None) -> Record:
    """Return the part of a record that says what was there before."""
    if original.status_line:
        previous = {"previous": original.document["statusLine"]}
    else:
        previous = {}
    return ({"backupPath": str(backup)} if backup else {}) | previous


def from_backups(settings: Settings) -> Record:
    """Rebuild a lost record. The newest backup that holds no copy of ours says what was there before."""
    original = next(
        (backup for backup in settings.backups() if not ownership.is_any_copy_of_ours(backup.command)), None
    )
    if not original:
        return {}
    return describing(original, original.path)


def recovered(settings: Settings) -> Record:
    """Make a record where there is none, as on a second machine: from the command's fallback, or else the backups."""
    return following_the_fallback(from_backups(settings), settings)


def following_the_fallback(record: Record, settings: Settings) -> Record:
    """Return the record, with the previous command that the installed command carries, where the two differ."""
    sourcing = command_text.parse(settings.command)
    if sourcing is None or sourcing.fallback == command_in(record.get("previous")):
        return record
    # The backup no longer holds what an uninstall should bring back.
    kept = {key: value for key, value in record.items() if key not in ("previous", "backupPath")}
    if sourcing.fallback is None:
        return kept
    if command_in(record.get("previous")):
        beside = record["previous"]
    else:
        beside = settings.document["statusLine"]
    return kept | {"previous": beside | {"type": "command", "command": sourcing.fallback}}
