"""The client's `settings.json` as it was read, its backups, and the reasons not to touch it."""

import codecs
import itertools
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import splice
from nazar_statusline.system import durable, files
from nazar_statusline.system.files import LARGEST_INPUT

BLANK = "{}\n"
_BACKUP_PREFIX = "settings.json.nazar-bak-"
_BACKUPS_CONSULTED = 20
_LOCK = re.compile(r"\.?settings(\.json)?[.~_-]*(lock|lck)(file)?|\.#settings\.json", re.IGNORECASE)


class Unwritable(Exception):
    """The settings are managed some other way, as by Nix, so the user has to declare our part there."""


@dataclass(frozen=True)
class Settings:
    path: Path
    data: bytes | None  # None if there is no file
    text: str
    document: dict[str, Any]

    @classmethod
    def of(cls, config_dir: str) -> Self:
        return cls.read(Path(config_dir, "settings.json"))

    @classmethod
    def read(cls, path: Path) -> Self:
        data = read_bytes(path)
        try:
            text = (data or b"").decode("utf-8-sig")
            text = text if text.strip(" \t\r\n") else BLANK
            document = splice.parse(text)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Refusal(f"{path} is not UTF-8 (line {line}; UTF-16, perhaps). Save it as UTF-8.") from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise Refusal(f"{path} is not valid JSON: {where}: {_cause(error)}. Mend it, then try again.") from None
        except (ValueError, RecursionError) as error:
            raise Refusal(f"{path} is not valid JSON: {error}. Mend it, then try again.") from None
        if not isinstance(document, dict):
            raise Refusal(f"the top level of {path} is not a JSON object. Mend it, then try again.")
        splice.check_unique(text, "statusLine")
        return cls(path, data, text, document)

    @property
    def status_line(self) -> dict[str, Any]:
        """The `statusLine` member alone, so that an absent one differs from a null one."""
        return {key: value for key, value in self.document.items() if key == "statusLine"}

    @property
    def command(self) -> str:
        return written_command(self.document.get("statusLine"))

    def encode(self, text: str) -> bytes | None:
        if text == self.text:
            return self.data
        mark = b""
        if (self.data or b"").startswith(codecs.BOM_UTF8):
            mark = codecs.BOM_UTF8
        return mark + text.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape

    def check_writable(self) -> None:
        target = self.path.resolve()
        for folder in {self.path.parent, target.parent}:
            for name in filter(_LOCK.fullmatch, os.listdir(folder) if folder.is_dir() else []):
                raise Refusal(f"{folder / name} says that another program is editing the settings. Wait, or remove it.")
        for path in (target, target.parent, self.path.parent):
            existing = next(part for part in (path, *path.parents) if part.exists())
            # The mode is asked too: root may write anything, but a read-only file was made so on purpose.
            if not os.access(existing, os.W_OK) or not existing.stat().st_mode & 0o222:
                raise Unwritable(f"cannot write to {existing}: it is read-only")

    def backup_path(self) -> Path:
        """Return the backup that holds these very bytes already, or else a name for a new one."""
        for path in self._backup_paths():
            if files.read(str(path)) == self.data:
                return path
        stem = _BACKUP_PREFIX + time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        numbered = (f"{stem}-{count:02}" for count in itertools.count(1))
        paths = map(self.path.with_name, itertools.chain([stem], numbered))
        return next(path for path in paths if not os.path.lexists(path))

    def back_up(self, path: Path) -> None:
        """Make that backup unless it is there. All are made private, as they may hold secrets."""
        if files.read(str(path)) != self.data:
            durable.create(path, self.data or b"", like=self.path)
        for earlier in self._backup_paths():
            with suppress(OSError):
                if not earlier.is_symlink() and earlier.stat().st_mode & 0o077:
                    earlier.chmod(0o600)

    def _backup_paths(self) -> list[Path]:
        return sorted(self.path.parent.glob(_BACKUP_PREFIX + "*"), reverse=True)

    def backups(self) -> Iterator["Settings"]:
        """Yield our backups of these settings, the newest first."""
        for path in self._backup_paths()[:_BACKUPS_CONSULTED]:
            with suppress(Refusal, OSError):
                yield Settings.read(path)


def written_command(entry: object) -> str:
    command = entry.get("command") if isinstance(entry, dict) else None
    if not isinstance(command, str):
        return ""
    return command


def read_bytes(path: Path) -> bytes | None:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return None
    if not path.is_file():
        raise Refusal(f"{path} is not a regular file. Move it away, then try again.")
    if size > LARGEST_INPUT:
        raise Refusal(f"{path} is larger than 8 MiB. Make it smaller, or edit it by hand.")
    return path.read_bytes()


def _cause(error: json.JSONDecodeError) -> str:
    before = error.doc[: error.pos].rstrip()
    after = error.doc[error.pos :]
    if "\0" in error.doc[:4]:
        return "this looks like UTF-16, and must be UTF-8"
    if after.startswith("```"):
        return "a Markdown code fence"
    if after.startswith(("//", "/*", "#")):
        return "a comment, which JSON does not allow"
    if (before.endswith(",") and after.startswith(("}", "]"))) or "trailing comma" in error.msg:
        return "a trailing comma"
    return error.msg.removesuffix(" at").removesuffix(" starting")
