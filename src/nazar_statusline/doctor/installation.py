"""What is installed in one config dir."""

import time
from dataclasses import dataclass, field

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import recognition
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.hooks import Guard
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.render.previous import command_of
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home


@dataclass(frozen=True)
class Fault:
    check: str
    problem: str
    fix: str


@dataclass(frozen=True)
class Status:
    settings_path: str
    installed: bool
    command: str | None
    previous_command: str | None
    guard_installed: bool
    last_capture_age_seconds: float | None
    faults: list[Fault] = field(repr=False)


def status(home: Home, config_dir: str) -> Status:
    newest = next(filter(None, map(captures.read, captures.latest_paths(home))), None)
    age = round(time.time() - newest.updated_at, 1) if newest and newest.updated_at else None
    try:
        settings = Settings.of(config_dir)
    except Refusal as refusal:
        fault = Fault("settings", str(refusal), "Claude Code cannot use this file until then.")
        return Status(f"{config_dir}/settings.json", False, None, None, False, age, [fault])
    slot, guard = Slot.of(home, settings), Guard(home)
    installed, guard_entries = recognition.names(settings.command, slot.launcher.path), guard.entries(settings.text)
    faults, chain = [], slot.read()
    if installed:
        lost = None if chain else f"the record {slot.record_path} is lost"
        for problem in filter(None, (slot.launcher.command_fault(settings.command), slot.launcher.fault(), lost)):
            faults.append(Fault("launcher", problem, "Run `nazar-statusline install` to repair it."))
    if guard_entries and (cause := guard.launcher.command_fault(guard_entries[0][3]) or guard.launcher.fault()):
        faults.append(Fault("guard", f"the guard cannot run: {cause}", "Run `nazar-statusline hooks install`."))
    previous = command_of(chain) if installed else None
    return Status(str(settings.path), installed, settings.command or None, previous, bool(guard_entries), age, faults)
