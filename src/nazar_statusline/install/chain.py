"""The install record of one config dir, and the launcher that goes with it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nazar_statusline.client import profile
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import command_text, recognition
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
        record_path = Path(home.installs, f"chain{suffix}.json") if suffix else Path(home.first_record)
        return cls(record_path, Launcher.named(home, suffix))

    @classmethod
    def all_in(cls, home: Home) -> list[Self]:
        suffixes = [Path(path).stem.removeprefix("chain") for path in home.further_records()]
        return [cls.keyed(home, suffix) for suffix in ("", *suffixes)]

    @classmethod
    def of(cls, home: Home, settings: Settings) -> Self:
        first, *_ = slots = cls.all_in(home)
        for slot in slots:
            if recognition.same_path(slot.settings_path or "", settings.path):
                return slot
        # Settings that came from another machine keep the launcher that they name, if no other config dir has it.
        key = re.search(r"nazar-statusline(-[0-9a-f]{16})", settings.command)
        for slot in (cls.keyed(home, key[1] if key else ""), first):
            if recognition.names(settings.command, slot.launcher.path) and not slot._serves_another():
                return slot
        # A launcher without a record may still be serving another config dir.
        if not first.settings_path and not first.launcher.path.exists():
            return first
        config_dir = settings.path.parent.as_posix()
        return cls.keyed(home, "-" + profile.account_key(paths.under_home(config_dir) or config_dir))

    def _serves_another(self) -> bool:
        """A record that was synced from another machine names a settings file that is not here."""
        return bool(self.settings_path) and Path(self.settings_path or "").exists()

    @property
    def settings_path(self) -> str | None:
        path = (files.read_object(str(self.record_path)) or {}).get("settingsPath")
        return path if isinstance(path, str) else None

    def read(self) -> Record | None:
        """None if the record is missing or damaged."""
        record = files.read_object(str(self.record_path))
        version = (record or {}).get("schemaVersion")
        if isinstance(version, int) and version > files.SCHEMA_VERSION:
            raise Refusal(f"{self.record_path} was written by a newer nazar-statusline. Upgrade, then try again.")
        return record if version == files.SCHEMA_VERSION else None


def encode(record: Record) -> bytes:
    return json.dumps(record, indent=2).encode() + b"\n"


def displaced(record: Record) -> dict[str, Any]:
    """The earlier status line, in the form of `Settings.status_line`."""
    return {"statusLine": record["previous"]} if "previous" in record else {}


def describing(original: Settings, backup: Path | None) -> Record:
    """The part of a record that says what was there before."""
    previous = {"previous": original.document["statusLine"]} if original.status_line else {}
    return ({"backupPath": str(backup)} if backup else {}) | previous


def from_backups(settings: Settings) -> Record:
    """For when the record is lost: the newest backup that holds no wrapper says what was there before."""
    original = next((backup for backup in settings.backups() if not recognition.is_wrapper(backup.command)), None)
    return describing(original, original.path) if original else {}


def recovered(settings: Settings) -> Record:
    """For when there is no record, as on a second machine: from the command's own fallback, or else the backups."""
    return following_the_fallback(from_backups(settings), settings)


def following_the_fallback(record: Record, settings: Settings) -> Record:
    """The record, with the previous command that the installed command carries, where the two differ."""
    sourcing = command_text.parse(settings.command)
    if sourcing is None or sourcing.fallback == command_in(record.get("previous")):
        return record
    # The backup no longer holds what an uninstall should bring back.
    kept = {key: value for key, value in record.items() if key not in ("previous", "backupPath")}
    if sourcing.fallback is None:
        return kept
    beside = record["previous"] if command_in(record.get("previous")) else settings.document["statusLine"]
    return kept | {"previous": beside | {"type": "command", "command": sourcing.fallback}}
