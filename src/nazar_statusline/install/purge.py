"""Our files that outlast an uninstall. Other Nazar tools share the folder, so each is named, and none is guessed."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at
from nazar_statusline.install import ownership
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.hooks import Guard
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store import known_accounts
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, paths

_KINDS = {
    "history and index": (
        "history/????-??-??.jsonl",
        "history/.append-lock",
        "index/history.sqlite*",
        "index/rescue-*",
    ),
    "options": ("statusline.toml",),
    "state and caches": (
        *(f"state/{name}" for name in ("sessions", "accounts", "guards", "headless", "pauses", "confirmed")),
        *(f"state/{name}" for name in ("sweep.json", "catch-up.json", ".lock")),
        *(f"cache/{name}" for name in ("options", "results", "today.json", "modules.*", "start.*.pyc")),
        "logs/errors.log",
        "logs/last-crash.log",
        "logs/.append-lock",
    ),
    "launchers and plugin": (
        *(
            f"bin/nazar-statusline{suffix}{kind}"
            for suffix in ("", "-hook", "-plugin", "-" + "?" * 16)
            for kind in ("", ".py")
        ),
        *(
            "installs/chain-*.json",
            "installs/savings-*.json",
            "installs/.lock",
            "plugin/hooks",
            "plugin/.claude-plugin",
        ),
    ),
}
_SHARED_FOLDERS = ("history", "index", "state", "cache", "logs", "bin", "installs", "plugin", "statusline", ".")


@dataclass(frozen=True)
class Leftover:
    kind: str
    paths: list[Path]

    @property
    def size(self) -> int:
        below = (
            Path(folder, name)
            for path in self.paths
            if not path.is_symlink()
            for folder, _, names in os.walk(path)
            for name in names
        )
        return sum(path.lstat().st_size for path in (*self.paths, *below) if not path.is_dir())


def find_leftovers(home: Home) -> list[Leftover]:
    """Return our files by kind, less the launchers that another tool's status line may still call."""
    root = Path(home.root)
    found = {
        kind: [path for pattern in patterns for path in sorted(root.glob(pattern))] for kind, patterns in _KINDS.items()
    }
    found["captures"] = [path for path in sorted(Path(home.captures).glob("*.json")) if _is_our_capture(path)]
    if ownership.mentions(
        str(at(files.read_object(home.first_record), "installedCommand")), Slot.keyed(home, "").launcher.path
    ):
        found["launchers and plugin"].append(Path(home.first_record))
    found["the program"] = _program(home)
    needed = {
        path
        for slot in Slot.all_in(home)
        if slot.launcher.is_retired()
        for path in (slot.launcher.path, slot.record_path)
    }
    kept = {kind: [path for path in its if path not in needed] for kind, its in found.items()}
    return [Leftover(kind, its) for kind, its in kept.items() if its]


def config_dirs_using_us(home: Home, leaving: str | None = None, also: str | None = None) -> list[str]:
    """Return the config dirs whose settings still name our line, guard or plugin. One that cannot be read may."""
    folders = known_accounts.Accounts(home, also).config_dirs.values()
    return [folder for folder in folders if not ownership.same_path(folder, leaving or "\0") and _uses_us(home, folder)]


def _uses_us(home: Home, config_dir: str) -> bool:
    try:
        settings = Settings.of(config_dir)
    except (Refusal, OSError):
        return True
    launchers = (slot.launcher for slot in Slot.all_in(home) if not slot.launcher.is_retired())
    has_line = any(ownership.mentions(settings.command, launcher.path) for launcher in launchers)
    return has_line or bool(Guard(home).entries(settings.text) or plugin_ids(config_dir))


def delete_leftovers(home: Home, leftovers: list[Leftover]) -> list[OSError]:
    """Delete them, and return what stood in the way."""
    failures = []
    for path in (path for leftover in leftovers for path in leftover.paths):
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            failures.append(error)
    for name in _SHARED_FOLDERS:
        with suppress(OSError):  # it goes only if it is empty
            os.rmdir(paths.absolute(f"{home.root}/{name}"))
    return failures


def _is_our_capture(path: Path) -> bool:
    return str(at(files.read_object(str(path), 2 * files.LARGEST_INPUT), "wrapper")).startswith("nazar-statusline/")


def _program(home: Home) -> list[Path]:
    """Return what install.py made. A copy that uv or pipx installed is theirs to remove."""
    environment = Path(home.environment)
    link = Path.home() / ".local/bin/nazar-statusline"
    if not any(environment.glob("[Ll]ib/**/site-packages/nazar_statusline")):
        return []
    folders = [folder for folder in (environment, Path(home.source), Path(home.root, "python")) if folder.exists()]
    is_our_link = link.is_symlink() and any(link.resolve().is_relative_to(folder.resolve()) for folder in folders)
    if is_our_link:
        return [link, *folders]
    return list(folders)
