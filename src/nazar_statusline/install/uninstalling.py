"""The plan for `uninstall`."""

from pathlib import Path
from typing import Any

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import chain as record
from nazar_statusline.install import hooks, recognition, splice
from nazar_statusline.install.chain import Record, Slot
from nazar_statusline.install.installing import with_status_line
from nazar_statusline.install.plan import Plan, undone
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home


def plan_uninstall(home: Home, config_dir: str, force: bool) -> Plan:
    settings = Settings.of(config_dir)
    slot = Slot.of(home, settings)
    if not recognition.names(settings.command, slot.launcher.path):
        return _without_our_line(home, settings, slot)
    plan = Plan(settings, settings.data)
    chain = slot.read()
    if chain is None:
        chain = record.from_backups(settings)
        plan.warnings.append(f"the record {slot.record_path} is lost, so the backups say what was there before.")
    wanted = _with_later_edits(chain, _backed_up(chain, plan, force), settings.document["statusLine"])
    guard = hooks.Guard(home)
    guarded = bool(guard.entries(settings.text))

    def do(text: str) -> str:
        text = with_status_line(text, settings.command, chain.get("refreshInterval"))
        return guard.added(text) if guarded else text

    def undo(text: str) -> str:
        return _restored(guard.removed(text), wanted)

    unguarded = (backup for backup in settings.backups() if not guard.entries(backup.text))
    originals = (backup for backup in unguarded if splice.same(backup.status_line, wanted))
    plan.edit(undone(settings, do, undo, originals), back_up=False)
    plan.remove(slot.launcher.path, slot.record_path)
    plan.outcome = "Uninstalled. " + (
        "Your previous status line is back." if wanted else "There is no status line now."
    )
    return plan


def _without_our_line(home: Home, settings: Settings, slot: Slot) -> Plan:
    plan = hooks.plan_uninstall(home, str(settings.path.parent))
    if plan.edits_settings:
        plan.notes.append(plan.outcome)
    chain = slot.read()
    plan.outcome = f"Not installed in {settings.path}."
    if chain and (not settings.status_line or splice.same(settings.status_line, record.displaced(chain))):
        plan.remove(slot.launcher.path, slot.record_path)  # left by a command that was cut short
    elif settings.command:  # that tool may chain to our launcher, so the launcher and its record stay
        plan.outcome += f" Another tool's statusLine is left alone: {settings.command}"
    return plan


def _backed_up(chain: Record, plan: Plan, force: bool) -> dict[str, Any]:
    """The status line at the time of installing, once the backup has confirmed the record."""
    recorded = record.displaced(chain)
    if not isinstance(chain.get("backupPath"), str):
        return recorded
    path = Path(chain["backupPath"])
    try:
        backup = Settings.read(path)
        if backup.data is None:
            plan.warnings.append(f"the backup {path} is gone, so the record could not be checked.")
            return recorded
        if splice.same(backup.status_line, recorded) or recognition.is_wrapper(backup.command):
            return backup.status_line
        problem = f"the record and the backup {path} disagree about the previous status line."
    except Refusal:
        problem = f"the backup {path} is damaged, so the record cannot be checked."
    if not force:
        raise Refusal(f"{problem} Compare them, or run `nazar-statusline uninstall --force` to trust the record.")
    return recorded


def _with_later_edits(chain: Record, at_install: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """The earlier status line, with what the user has since changed beside our command, such as `padding`."""
    previous, base = chain.get("previous"), at_install.get("statusLine")
    if not isinstance(previous, dict) or not isinstance(base, dict):
        return record.displaced(chain)
    ours = {"type", "command"}
    if "refreshInterval" in chain and current.get("refreshInterval") == chain["refreshInterval"]:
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
