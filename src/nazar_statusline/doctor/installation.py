"""What is installed in one config dir."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.config import editing
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import chain, ownership
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.hooks import Guard
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.plugin_folder import plugin_launcher
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.sessions.snapshots import Snapshots
from nazar_statusline.store import captures
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import command_in

_REPAIR = "Run `nazar-statusline install` to repair it."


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
    plugin_installed: bool
    faults: list[Fault] = field(repr=False)


def status(home: Home, config_dir: str) -> Status:
    age = _last_capture_age(home, config_dir)
    has_plugin = any(plugin_ids(config_dir).values())
    mend = "Mend it with `nazar-statusline config edit`."
    mistakes = [Fault("options", f"{home.options}: {mistake}", mend) for mistake in editing.mistakes(home)]
    try:
        settings = Settings.of(config_dir)
    except Refusal as refusal:
        fault = Fault("settings", str(refusal), "Claude Code cannot use this file until then.")
        return Status(f"{config_dir}/settings.json", False, None, None, False, age, False, [fault, *mistakes])
    slot = Slot.of(home, settings)
    guard = Guard(home)
    installed = ownership.mentions(settings.command, slot.launcher.path)
    guard_entries = guard.entries(settings.text)
    faults = list(_launcher_faults(settings, slot)) if installed else []
    if guard_entries and (cause := guard.launcher.command_fault(guard_entries[0][3]) or guard.launcher.fault()):
        faults.append(Fault("guard", f"the guard cannot run: {cause}", "Run `nazar-statusline guard install`."))
    if has_plugin and (cause := plugin_launcher(home).fault()):
        faults.append(Fault("plugin", f"the plugin cannot report: {cause}", "Run `nazar-statusline plugin install`."))
    in_use = {slot.launcher: installed, guard.launcher: bool(guard_entries), plugin_launcher(home): has_plugin}
    faults += _pinned_apart([launcher for launcher, is_used in in_use.items() if is_used])
    previous = None
    if installed:
        previous = command_in((slot.read() or chain.recovered(settings)).get("previous"))
    command = settings.command or None
    has_guard = bool(guard_entries)
    return Status(str(settings.path), installed, command, previous, has_guard, age, has_plugin, faults + mistakes)


def _last_capture_age(home: Home, config_dir: str) -> float | None:
    snapshots = Snapshots(config_dir)
    for capture in map(captures.read, captures.latest_paths(home)):
        if capture and capture.updated_at and snapshots.of([capture]):
            return round(snapshots.now - capture.updated_at, 1)
    return None


def _launcher_faults(settings: Settings, slot: Slot) -> Iterator[Fault]:
    record = slot.read()
    command_fault = slot.launcher.status_line_fault(settings.command)
    lost = None if record else f"the record {slot.record_path} is lost"
    for problem in filter(None, (command_fault, slot.launcher.fault(), lost)):
        yield Fault("launcher", problem, _REPAIR)
    if record and (followed := chain.following_the_fallback(record, settings)) is not record:
        edited, recorded = (command_in(one.get("previous")) or "none" for one in (followed, record))
        problem = f"the fallback in the command (`{edited}`) differs from the record (`{recorded}`), which is what runs"
        yield Fault("fallback", problem, "Run `nazar-statusline install` to adopt it.")


def _pinned_apart(launchers: list[Launcher]) -> Iterator[Fault]:
    packages = {pins.package for launcher in launchers if (pins := launcher.pins())}
    if len(packages) > 1:
        problem = f"the launchers are pinned to different copies of the package: {' and '.join(sorted(packages))}"
        yield Fault("copies", problem, "Run `nazar-statusline install` from the copy that you want to keep.")
