"""The plan for `uninstall`."""

import shlex
from pathlib import Path
from typing import Any

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import chain, hooks, launcher, ownership, splice
from nazar_statusline.install.chain import Record, Slot
from nazar_statusline.install.installing import with_status_line
from nazar_statusline.install.plan import Plan, without_our_edit
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home
from nazar_statusline.store.previous import commands_of


def plan_uninstall(home: Home, config_dir: str, force: bool) -> Plan:
    settings = Settings.of(config_dir)
    slot = Slot.of(home, settings)
    is_ours = ownership.runs(settings.command, slot.launcher.path)
    if is_ours:
        plan = _restore_previous(home, settings, slot, force)
    else:
        plan = _without_our_line(home, settings, slot)
    others = [other.settings_path for other in Slot.all_in(home) if other != slot and _is_in_use(other)]
    for path in filter(None, others):
        folder = Path(path).parent
        plan.notes.append(
            f"Still installed in {folder}: `nazar-statusline uninstall --config-dir {shlex.quote(str(folder))}`."
        )
    return plan


def _is_in_use(slot: Slot) -> bool:
    try:
        return bool(slot.settings_path) and ownership.runs(
            Settings.read(Path(slot.settings_path or "")).command, slot.launcher.path
        )
    except (Refusal, OSError):
        return False


def _restore_previous(home: Home, settings: Settings, slot: Slot, force: bool) -> Plan:
    plan = Plan(settings, settings.data)
    guard = hooks.Guard(home)
    saved = slot.read()
    if saved is None and slot.launcher.path.exists():
        plan.warnings.append(f"the record {slot.record_path} is lost, so the command or a backup says what was there.")
    record = chain.recovered(settings) if saved is None else saved
    at_install = _backed_up(record, plan, force)
    was_command_edited = settings.command != record.get("installedCommand")
    if was_command_edited and (followed := chain.following_the_fallback(record, settings)) is not record:
        record = followed
        at_install = chain.displaced(followed)
    wanted = _with_later_edits(record, at_install, settings.document["statusLine"])
    is_guarded = bool(guard.entries(settings.text))

    def add(text: str) -> str:
        text = with_status_line(text, settings.command, record.get("refreshInterval"))
        if is_guarded:
            return guard.added(text, guard.event_after_tools(settings.text))
        return text

    def remove(text: str) -> str:
        return _restored(guard.removed(text), wanted)

    unguarded = (backup for backup in settings.backups() if not guard.entries(backup.text))
    originals = (backup for backup in unguarded if splice.same(backup.status_line, wanted))
    plan.edit(without_our_edit(settings, add, remove, originals), back_up=False)
    if wanted:
        plan.outcome = "Uninstalled. Your previous status line is back."
    else:
        plan.outcome = "Uninstalled. There is no status line now."
    earlier = record.get("earlier")
    if isinstance(earlier, list) and earlier:
        kept = {key: value for key, value in record.items() if key not in ("previous", "backupPath")}
        kept |= {"earlier": earlier[1:]} | ({} if earlier[0] is None else {"previous": earlier[0]})
        plan.write(slot.record_path, chain.encode(kept), late=True)
        _retire(plan, slot, kept)
    else:
        plan.remove(slot.launcher.path, slot.record_path)
    return plan


def _without_our_line(home: Home, settings: Settings, slot: Slot) -> Plan:
    plan = hooks.plan_uninstall(home, str(settings.path.parent))
    if plan.edits_settings:
        plan.notes.append(plan.outcome)
    record = slot.read()
    plan.outcome = f"Not installed in {settings.path}."
    if record and (not settings.status_line or splice.same(settings.status_line, chain.displaced(record))):
        if not record.get("earlier") or not settings.command:
            plan.remove(slot.launcher.path, slot.record_path)  # left by a command that was cut short
    elif settings.command:
        if record and slot.launcher.path.exists():
            plan.outcome = "Uninstalled, as far as our own files go."
            _retire(plan, slot, record)
        plan.outcome += " Another tool's statusLine is left alone."
    return plan


def _retire(plan: Plan, slot: Slot, record: Record) -> None:
    plan.write(slot.launcher.path, launcher.retired(commands_of(record)), launcher.MODE, late=True)
    plan.notes.append(
        f"That status line may call {slot.launcher.path}, so this file stays. "
        "It now only runs the line that you had before, and captures nothing."
    )


def _backed_up(record: Record, plan: Plan, force: bool) -> dict[str, Any]:
    """Return the status line at the time of installing, once the backup has confirmed the record."""
    recorded = chain.displaced(record)
    if not isinstance(record.get("backupPath"), str):
        return recorded
    path = Path(record["backupPath"])
    try:
        backup = Settings.read(path)
        if backup.data is None:
            plan.warnings.append(f"the backup {path} is gone, so the record could not be checked.")
            return recorded
        if splice.same(backup.status_line, recorded) or ownership.is_any_copy_of_ours(backup.command):
            return backup.status_line
        problem = f"the record and the backup {path} disagree about the previous status line."
    except Refusal:
        problem = f"the backup {path} is damaged, so the record cannot be checked."
    if not force:
        raise Refusal(f"{problem} Compare them, or run `nazar-statusline uninstall --force` to trust the record.")
    return recorded


def _with_later_edits(record: Record, at_install: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """Return the earlier status line, with what the user has since changed beside our command, such as `padding`."""
    previous = record.get("previous")
    base = at_install.get("statusLine")
    if not isinstance(previous, dict) or not isinstance(base, dict):
        return chain.displaced(record)
    ours = {"type", "command"}
    if "refreshInterval" in record and current.get("refreshInterval") == record["refreshInterval"]:
        ours.add("refreshInterval")
    edited = {key for key in base.keys() | current.keys() if not splice.same(base.get(key), current.get(key))} - ours
    kept = {key: value for key, value in previous.items() if key not in edited}
    return {"statusLine": kept | {key: value for key, value in current.items() if key in edited}}


def _restored(text: str, wanted: dict[str, Any]) -> str:
    if not wanted:
        return splice.drop(text, "statusLine")
    members = wanted["statusLine"]
    if not isinstance(members, dict):
        return splice.put(text, "statusLine", value=members)
    for key, value in members.items():
        text = splice.put(text, "statusLine", key, value=value)
    for key in [key for key in splice.parse(text)["statusLine"] if key not in members]:
        text = splice.drop(text, "statusLine", key)
    return text
