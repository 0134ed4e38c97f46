"""The install record of one config dir, and the launcher that goes with it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nazar_statusline.client import profile
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import recognition
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

Record = dict[str, Any]


@dataclass(frozen=True)
class Slot:
    """The first config dir gets `chain.json` and the plain launcher name. Each further one gets a key in both."""

    record_path: Path
    launcher: Launcher

    @classmethod
    def all_in(cls, home: Home) -> list[Self]:
        further = sorted(Path(home.installs).glob("chain-*.json"))
        first = cls(Path(home.first_record), Launcher.named(home))
        return [first, *[cls(path, Launcher.named(home, path.stem.removeprefix("chain"))) for path in further]]

    @classmethod
    def of(cls, home: Home, settings: Settings) -> Self:
        first, *_ = slots = cls.all_in(home)
        for slot in slots:
            if recognition.same_path(slot.settings_path or "", settings.path):
                return slot
        config_dir = settings.path.parent.as_posix()
        own = cls(Path(home.further_record(config_dir)), Launcher.named(home, "-" + profile.account_key(config_dir)))
        if first.settings_path or recognition.names(settings.command, own.launcher.path):
            return own
        # A launcher without a record may still be serving another config dir.
        is_free = not first.launcher.path.exists() or recognition.names(settings.command, first.launcher.path)
        return first if is_free else own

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
