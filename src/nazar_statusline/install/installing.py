"""The plan for `install`."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from nazar_statusline.client import quoting
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import chain as record
from nazar_statusline.install import launcher, recognition, splice
from nazar_statusline.install.chain import Record, Slot
from nazar_statusline.install.plan import Plan
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.options import editing
from nazar_statusline.options.load import load
from nazar_statusline.render.previous import command_of
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, timestamps

_PER_INSTALLATION = ("backupPath", "previous", "refreshInterval")


@dataclass(frozen=True)
class Wishes:
    force: bool = False
    refresh_interval: int | None = None
    options: dict[str, object] = field(default_factory=dict)


def plan_install(home: Home, config_dir: str, wishes: Wishes) -> Plan:
    settings = Settings.of(config_dir)
    slot = Slot.of(home, settings)
    plan = Plan(settings, settings.data)
    is_ours = recognition.names(settings.command, slot.launcher.path)
    chain = _kept(plan, slot, wishes) if is_ours else _begun(plan, slot, home, wishes)
    if recognition.is_wrapper(command_of(chain) or ""):
        del chain["previous"]
    if wishes.refresh_interval:
        chain["refreshInterval"] = wishes.refresh_interval
    if chain != slot.read():
        plan.write(slot.record_path, record.encode(chain))
    plan.write(slot.launcher.path, launcher.for_status_line(home, slot.record_path, command_of(chain)), launcher.MODE)
    if wishes.options:
        plan.write(Path(home.options), editing.with_values(home, wishes.options))
        plan.notes += [f'In {home.options}: {key} = "{value}"' for key, value in wishes.options.items()]
    if command_of(chain) and wishes.options.get("show", load(home).show) == "previous":
        plan.notes.append("Your previous status line still shows; `nazar-statusline install --show above` adds ours.")
    plan.warnings += launcher.Pins.running().warnings()
    return plan


def with_status_line(text: str, command: str, refresh_interval: int | None) -> str:
    members: dict[str, object] = {"type": "command", "command": command}
    if refresh_interval:
        members["refreshInterval"] = refresh_interval
    if not isinstance(splice.parse(text).get("statusLine"), dict):
        return splice.put(text, "statusLine", value=members)
    for key, value in members.items():
        text = splice.put(text, "statusLine", key, value=value)
    return text


def _edit(plan: Plan, command: str, wishes: Wishes) -> None:
    plan.edit(plan.settings.encode(with_status_line(plan.settings.text, command, wishes.refresh_interval)))


def _new_record(settings: Settings, command: str) -> Record:
    return {
        "schemaVersion": files.SCHEMA_VERSION,
        "installedAt": timestamps.write(time.time()),
        "settingsPath": str(settings.path),
        "installedCommand": command,
    }


def _begun(plan: Plan, slot: Slot, home: Home, wishes: Wishes) -> Record:
    settings, command = plan.settings, slot.launcher.command()
    _edit(plan, command, wishes)
    plan.outcome = f"Installed in {settings.path}."
    unknown = {key: value for key, value in (slot.read() or {}).items() if key not in _PER_INSTALLATION}
    chain = unknown | _new_record(settings, command) | record.describing(settings, plan.backup)
    if recognition.is_wrapper(settings.command):
        del chain["previous"]
        carried = _record_of_other_copy(settings, slot, home, wishes.force)
        chain |= {key: carried[key] for key in ("previous", "refreshInterval") if key in carried}
    return chain


def _record_of_other_copy(settings: Settings, slot: Slot, home: Home, force: bool) -> Record:
    for sibling in Slot.all_in(home):  # these settings were copied from another config dir
        if recognition.names(settings.command, sibling.launcher.path):
            return sibling.read() or {}
    if not force:
        raise Refusal(
            f"another copy of nazar-statusline is installed, and is left alone: {settings.command}\n"
            "`nazar-statusline install --force` takes over, and keeps the status line that it chains to."
        )
    program = Path(quoting.split(settings.command, quoting.client_shell())[-1])
    in_other_home = (Path(program.parent.parent, name) for name in ("statusline/chain.json", _further_name(program)))
    for path in (*in_other_home, slot.record_path):
        found = files.read_versioned(str(path)) or {}
        if found and recognition.same_path(str(found.get("settingsPath", settings.path)), settings.path):
            return found
    return record.from_backups(settings)


def _further_name(program: Path) -> str:
    return f"installs/chain{program.stem.removeprefix('nazar-statusline')}.json"


def _kept(plan: Plan, slot: Slot, wishes: Wishes) -> Record:
    settings, chain = plan.settings, slot.read()
    command_fault = slot.launcher.command_fault(settings.command)
    command = slot.launcher.command() if command_fault else settings.command
    _edit(plan, command, wishes)
    faults = [fault for fault in (command_fault, slot.launcher.fault()) if fault]
    if chain is None:
        faults.append(f"the record {slot.record_path} was lost, and is made again from the backups")
        chain = _new_record(settings, command) | record.from_backups(settings)
    if faults:
        plan.notes.append(f"It needed repair: {'; '.join(faults)}.")
    elif slot.launcher.pins() != launcher.Pins.running():
        plan.notes.append(f"The launcher moves to the copy in {launcher.Pins.running().package}.")
    plan.outcome = "Repaired." if faults else f"Already installed in {settings.path}."
    return chain | {"installedCommand": command} if command_fault else chain
