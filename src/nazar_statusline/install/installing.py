"""The plan for `install`."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from nazar_statusline.client.settings import plugin_ids
from nazar_statusline.config import editing
from nazar_statusline.config.load import load
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import chain, command_text, launcher, ownership, plugin_folder, splice
from nazar_statusline.install.chain import Record, Slot
from nazar_statusline.install.hooks import Guard
from nazar_statusline.install.plan import Plan
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import command_in, commands_of
from nazar_statusline.system import files, timestamps

_PER_INSTALLATION = ("backupPath", "previous", "earlier", "refreshInterval", "isRefreshAutomatic")
_MOST_EARLIER = 4
_REFRESH_SECONDS = 30


@dataclass(frozen=True)
class InstallArguments:
    force: bool = False
    refresh_interval: int | None = None
    options: dict[str, object] = field(default_factory=dict)


def plan_install(home: Home, config_dir: str, arguments: InstallArguments) -> Plan:
    settings = Settings.of(config_dir)
    slot = Slot.of(home, settings)
    guard = Guard(home)
    plan = Plan(settings, settings.data)
    is_installed = ownership.mentions(settings.command, slot.launcher.path)
    if is_installed:
        record, command = _update(plan, slot)
    else:
        record, command = _first_install(plan, slot, home, arguments.force)
    show = str(arguments.options.get("show") or load(home).show)
    text = _with_refresh_interval(
        with_status_line(settings.text, command, None), record, show, arguments.refresh_interval
    )
    plan.edit(settings.encode(guard.upgraded(text)))
    if plan.backup and not is_installed:
        record["backupPath"] = str(plan.backup)
    if record != slot.read():
        plan.write(slot.record_path, chain.encode(record))
    script = launcher.for_status_line(home, slot.launcher.path, slot.record_path, commands_of(record))
    plan.write(slot.launcher.path, script, launcher.MODE)
    # Every launcher moves to this copy together, or the line and the guard would follow different rules.
    if guard.entries(settings.text) or guard.launcher.path.exists():
        plan.write(guard.launcher.path, guard.script, launcher.MODE)
    if Path(home.plugin).is_dir() or plugin_ids(config_dir):
        for path, (data, mode) in plugin_folder.contents(home).items():
            plan.write(path, data, mode)
    if arguments.options:
        plan.write(Path(home.options), editing.with_values(home, arguments.options))
        plan.notes += [f'In {home.options}: {key} = "{value}"' for key, value in arguments.options.items()]
    if not plan.outcome:
        state = "Updated" if plan.edits_settings else "Already installed"
        plan.outcome = f"{state} in {settings.path}."
    plan.warnings += launcher.Pins.running().warnings()
    return plan


def plan_refresh_interval(home: Home, config_dir: str) -> Plan:
    """Return the plan that makes `refreshInterval` follow a change of `show`, and changes nothing else."""
    settings = Settings.of(config_dir)
    slot = Slot.of(home, settings)
    plan = Plan(settings, settings.data)
    record = slot.read()
    if record and ownership.runs(settings.command, slot.launcher.path):
        plan.edit(settings.encode(_with_refresh_interval(settings.text, record, load(home).show, None)), back_up=False)
        if plan.edits_settings:
            plan.write(slot.record_path, chain.encode(record))
    return plan


def _with_refresh_interval(text: str, record: Record, show: str, chosen: int | None) -> str:
    """Return the settings with an interval while our line shows, and note in the record that it is ours.

    One that the user has set stays. Ours goes when our line does, or their previous command would run more often.
    """
    present = splice.parse(text)["statusLine"].get("refreshInterval")
    is_ours = record.get("isRefreshAutomatic") and present == record.get("refreshInterval")
    has_previous = command_in(record.get("previous")) is not None
    is_shown = show != "none" and not (show == "previous" and has_previous)
    if chosen:
        record.pop("isRefreshAutomatic", None)
    elif is_shown and present is None:
        record["isRefreshAutomatic"] = True
        chosen = _REFRESH_SECONDS
    elif is_ours and not is_shown:
        del record["isRefreshAutomatic"], record["refreshInterval"]
        return splice.drop(text, "statusLine", "refreshInterval")
    else:
        return text
    record["refreshInterval"] = chosen
    return splice.put(text, "statusLine", "refreshInterval", value=chosen)


def with_status_line(text: str, command: str, refresh_interval: int | None) -> str:
    members: dict[str, object] = {"type": "command", "command": command}
    if refresh_interval:
        members["refreshInterval"] = refresh_interval
    if not isinstance(splice.parse(text).get("statusLine"), dict):
        return splice.put(text, "statusLine", value=members)
    for key, value in members.items():
        text = splice.put(text, "statusLine", key, value=value)
    return text


def _new_record(settings: Settings) -> Record:
    return {
        "schemaVersion": files.SCHEMA_VERSION,
        "installedAt": timestamps.write(time.time()),
        "settingsPath": str(settings.path),
    }


def _first_install(plan: Plan, slot: Slot, home: Home, force: bool) -> tuple[Record, str]:
    settings = plan.settings
    older = slot.read() or {}
    plan.outcome = f"Installed in {settings.path}."
    record = {key: value for key, value in older.items() if key not in _PER_INSTALLATION} | _new_record(settings)
    if ownership.is_any_copy_of_ours(settings.command):
        carried = _record_of_other_copy(settings, slot, home, force)
        record |= {key: carried[key] for key in _PER_INSTALLATION if key != "backupPath" and key in carried}
    else:
        record |= chain.describing(settings, None) | _earlier_lines(older, settings)
    return _finished(record, slot)


def _earlier_lines(older: Record, settings: Settings) -> Record:
    """Return the lines that we displaced before.

    Another tool has taken our place. If it wraps us, it will call our launcher for the line that we had kept.
    """
    if isinstance(older.get("earlier"), list):
        earlier = older["earlier"]
    else:
        earlier = []
    has_taken_our_place = older and settings.command and settings.command != command_in(older.get("previous"))
    if has_taken_our_place:
        earlier = [older.get("previous"), *earlier][:_MOST_EARLIER]
    if earlier and settings.command:
        return {"earlier": earlier}
    return {}


def _finished(record: Record, slot: Slot) -> tuple[Record, str]:
    if ownership.is_any_copy_of_ours(command_in(record.get("previous")) or ""):
        del record["previous"]
    command = slot.launcher.command(command_in(record.get("previous")))
    return record | {"installedCommand": command}, command


def _record_of_other_copy(settings: Settings, slot: Slot, home: Home, force: bool) -> Record:
    for sibling in Slot.all_in(home):  # these settings were copied from another config dir
        if ownership.mentions(settings.command, sibling.launcher.path):
            return chain.following_the_fallback(sibling.read() or {}, settings)
    program = ownership.launcher_in(settings.command) or Path()
    has_travelled = command_text.parse(settings.command) and not program.exists()
    if has_travelled or ownership.is_from_another_machine(settings.command, "(?:-[0-9a-f]{16})?"):
        return chain.following_the_fallback(slot.read() or chain.from_backups(settings), settings)
    if not force:
        raise Refusal(
            f"another copy of nazar-statusline is installed, and is left alone: {settings.command}\n"
            "`nazar-statusline install --force` takes over, and keeps the status line that it chains to."
        )
    its_records = ("statusline/chain.json", f"installs/chain{program.stem.removeprefix('nazar-statusline')}.json")
    for path in (*(Path(program.parent.parent, name) for name in its_records), slot.record_path):
        found = files.read_versioned(str(path)) or {}
        if found and ownership.same_path(str(found.get("settingsPath", settings.path)), settings.path):
            return found
    return chain.recovered(settings)


def _update(plan: Plan, slot: Slot) -> tuple[Record, str]:
    settings = plan.settings
    saved = slot.read()
    is_wrapped = not ownership.runs(settings.command, slot.launcher.path)
    command_fault = slot.launcher.status_line_fault(settings.command)
    faults = [fault for fault in (command_fault, slot.launcher.fault()) if fault]
    if saved is None:
        record = _new_record(settings) | chain.recovered(settings) | {"installedCommand": settings.command}
    else:
        record = chain.following_the_fallback(saved, settings)
        if not ownership.same_path(slot.settings_path or "", settings.path):
            record = record | {"settingsPath": str(settings.path)}

    if saved is None and not slot.launcher.path.exists() and command_text.parse(settings.command):
        plan.outcome = f"Installed on this machine. {settings.path} named it already."
    elif faults or saved is None:
        plan.outcome = "Repaired."
        if saved:
            lost = []
        else:
            lost = [f"the record {slot.record_path} was lost, and is made again"]
        plan.notes.append(f"It needed repair: {'; '.join(faults + lost)}.")
    elif commands_of(record) != commands_of(saved):
        plan.outcome = f"Adopted the previous command that you edited: {command_in(record.get('previous')) or 'none'}"
        record["installedCommand"] = settings.command
    elif slot.launcher.pins() != launcher.Pins.running():
        plan.notes.append(f"The launchers move to the copy in {launcher.Pins.running().package}.")
    if is_wrapped:
        plan.notes.append("Another tool's command calls ours, and is left as it is.")
    if command_fault or slot.launcher.is_outdated_command(settings.command):
        return _finished(record, slot)
    return record, settings.command
