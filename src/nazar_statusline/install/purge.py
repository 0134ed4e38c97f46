"""The plan for `uninstall --purge`: what is undone and what is deleted. It is shown, asked about and carried out."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at
from nazar_statusline.history.job import machine_id
from nazar_statusline.history.sync_folder import SyncFolder
from nazar_statusline.install import ownership, plugin_folder
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.hooks import Guard
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.plan import Plan
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.savings import applied as applied_savings
from nazar_statusline.store import known_accounts, own_files
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

_PROGRAM_FOLDERS = ("venv", "source", "python")
_ARCHIVED_DAY = r"\d{4}-\d\d-\d\d\.jsonl\.gz(\.damaged(-\d+)?)?"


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


@dataclass(frozen=True)
class Purge:
    """What a purge will do. `savings` are config dirs and names, the latest first. With `users`, nothing is deleted."""

    savings: list[tuple[str, str]]
    users: list[str]
    leftovers: list[Leftover]


def plan_purge(home: Home, config_dir: str, uninstalling: Plan) -> Purge:
    users = config_dirs_using_us(home, leaving=config_dir)
    folders = [config_dir]
    if not users:
        folders += [*known_accounts.Accounts(home).config_dirs.values(), *applied_savings.config_dirs(home)]
    by_record = {applied_savings.path(home, folder): folder for folder in reversed(folders)}
    applied = [
        (entry["at"], folder, name)
        for folder in by_record.values()
        for name, entry in applied_savings.read(home, folder).items()
    ]
    savings = [(folder, name) for _, folder, name in sorted(applied, reverse=True)]
    if users:
        return Purge(savings, users, [])
    still_called = [path for path, _, _ in uninstalling.late_writes]
    return Purge(savings, [], find_leftovers(home, still_called))


def find_leftovers(home: Home, still_called: Iterable[Path] = ()) -> list[Leftover]:
    """Return our files by kind, less the launchers that another tool's status line may still call."""
    found = {
        "history and index": _history(home),
        "this machine's files in the sync folder": _synced(home),
        "options": _named(home.root, r"statusline\.toml(\.before-import(-\d+)?)?"),
        "state and caches": _state(home),
        "launchers and plugin": _launchers(home),
        "captures": _among([home.captures], own_files.is_capture),
        "the program": _program(home),
    }
    called = set(still_called)
    needed = {
        path
        for slot in Slot.all_in(home)
        if slot.launcher.is_retired() or slot.launcher.path in called
        for path in (slot.launcher.path, slot.record_path)
    }
    kept = {kind: [path for path in its if path not in needed] for kind, its in found.items()}
    return [Leftover(kind, its) for kind, its in kept.items() if its]


def _among(folders: Iterable[str], is_ours: Callable[[str], bool]) -> list[Path]:
    return [Path(path) for folder in folders for path in own_files.within(folder) if is_ours(path)]


def _named(folder: str, pattern: str) -> list[Path]:
    """Return the files of a name that nothing else has."""
    return [Path(folder, name) for name in sorted(files.names(folder)) if re.fullmatch(pattern, name)]


def _history(home: Home) -> list[Path]:
    index = _named(f"{home.root}/index", r"history\.sqlite(\.(lock|archived|(damaged|earlier)(-\d+)?))?(-wal|-shm)?")
    machines = _named(home.archive, "[0-9a-f]{8}")
    archive = [path for folder in machines for path in _named(folder.as_posix(), _ARCHIVED_DAY)]
    return _among([home.history], own_files.is_day_log) + archive + index


def _synced(home: Home) -> list[Path]:
    folder, machine = load(home).sync_folder, machine_id(home)
    with suppress(OSError):
        return list(map(Path, SyncFolder(folder).written_by(machine))) if folder and machine else []
    return []


def _state(home: Home) -> list[Path]:
    folders = home.sessions, home.accounts, home.guards, home.headless, home.pauses, home.confirmed
    notes = (
        home.last_sweep,
        home.next_catch_up,
        home.last_good_options,
        home.indexed_today,
        home.machine,
        home.last_sync,
    )
    found = _among(folders, own_files.is_state) + _among([home.results], own_files.is_result)
    found += map(Path, filter(own_files.is_state, notes))
    if re.match(rb"[0-9a-f]+\n\{", files.read(f"{home.cache}/options") or b""):
        found.append(Path(home.cache, "options"))
    found += _named(home.cache, r"modules\.cpython-\d+.*|start\.cpython-\d+.*\.pyc")
    logs = (home.error_log, own_files.is_error_log), (home.crash_log, own_files.is_crash_log)
    return found + [Path(path) for path, is_ours in logs if is_ours(path)]


def _launchers(home: Home) -> list[Path]:
    named = _named(home.launchers, r"nazar-statusline(-hook|-plugin|-[0-9a-f]{16})?(\.py)?")
    found = [path for path in named if not Launcher(path).is_anothers()]
    found += _named(home.installs, r"chain-[0-9a-f]{16}\.json")
    installed_command = str(at(files.read_object(home.first_record), "installedCommand"))
    if ownership.mentions(installed_command, Slot.keyed(home, "").launcher.path):
        found.append(Path(home.first_record))
    return found + plugin_folder.written_files(home)


def _program(home: Home) -> list[Path]:
    """Return what install.py has listed as its own. A copy that uv or pipx installed is theirs to remove."""
    found = []
    for folder in (Path(own_files.program_folder(home, name)) for name in _PROGRAM_FOLDERS):
        listed = files.read(str(folder / own_files.MARKER))
        if listed is not None:
            found += [path for pattern in listed.decode().split() for path in sorted(folder.glob(pattern))]
            found.append(folder / own_files.MARKER)
    link = Path.home() / ".local/bin/nazar-statusline"
    if link.is_symlink() and any(link.resolve().is_relative_to(path.resolve()) for path in found):
        found.insert(0, link)
    return found


def config_dirs_using_us(home: Home, leaving: str | None = None, also: str | None = None) -> list[str]:
    """Return the config dirs whose settings still name our line, guard or plugin. One that cannot be read may.

    Settings that are a link to those of `leaving` change with them.
    """
    left = leaving and Path(leaving, "settings.json").resolve()
    folders = known_accounts.Accounts(home, also).config_dirs.values()
    return [folder for folder in folders if Path(folder, "settings.json").resolve() != left and _uses_us(home, folder)]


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
    folders = {Path(folder) for folder in _usual_folders(home)}
    for path in (path for leftover in leftovers for path in leftover.paths):
        folders.update(folder for folder in path.parents if folder.is_relative_to(home.root))
        if re.fullmatch("[0-9a-f]{8}", path.parent.name):  # a machine's own
            folders.add(path.parent)
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            failures.append(error)
    for folder in sorted(folders, reverse=True):
        _remove_if_empty(folder)
    return failures


def _usual_folders(home: Home) -> list[str]:
    of_state = home.state, home.sessions, home.accounts, home.guards, home.headless, home.pauses, home.confirmed
    others = home.cache, home.results, home.history, home.installs, home.launchers, home.captures
    return [home.root, f"{home.root}/logs", f"{home.root}/index", *of_state, *others]


def _remove_if_empty(folder: Path) -> None:
    """Remove a folder that holds nothing but our locks, which are empty, and the temporary files of a kill."""
    for path in own_files.within(folder.as_posix()):
        if own_files.is_lock(path) or own_files.writer_of_temporary(Path(path).name):
            files.remove(path)
    with suppress(OSError):
        folder.rmdir()
