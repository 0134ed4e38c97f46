"""The plans for `savings --apply` and `--undo`."""

import time
from pathlib import Path
from typing import Annotated, Any

import msgspec

from nazar_statusline.config import editing
from nazar_statusline.config.load import load
from nazar_statusline.core.context.cache import LARGE_CONTEXT
from nazar_statusline.core.context.policy import USUAL_RESERVE
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import at, whole
from nazar_statusline.install import splice
from nazar_statusline.install.plan import Plan, without_our_edit
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.savings import applied as applied_savings
from nazar_statusline.savings.options import FRESH_START, SUBAGENT_MODEL
from nazar_statusline.savings.setup import SUBAGENT_VARIABLES, WINDOW_KEY
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

_COLD_CHECK = "confirm_cold_from"
_SMALLEST_WINDOW = 100_000  # the client ignores a smaller one


class Edit(msgspec.Struct):
    """One edited value of the settings. `before` is unset if the key was not there."""

    path: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    value: Any
    made_its_parent: bool
    before: Any = msgspec.UNSET


def plan_apply(home: Home, config_dir: str, name: str, compact_at: int) -> Plan:
    settings = Settings.of(config_dir)
    plan = Plan(settings, settings.data, outcome=f"Applied. `nazar-statusline savings --undo {name}` takes it back.")
    applied = applied_savings.read(home, config_dir)
    if name == FRESH_START:
        entry = _turn_on_the_cold_check(home, plan)
    else:
        edits = _edits(settings, _wanted(name, settings, compact_at))
        plan.edit(settings.encode(_with_edits(settings.text, edits)))
        earlier = _recorded_edits(home, config_dir, applied.get(name, {}))
        entry = {"edits": msgspec.to_builtins(_joined(earlier, edits))}
    if not plan.changes_anything:
        plan.outcome = "That is so already, and nothing was changed."
        return plan
    applied[name] = entry | {"at": time.time()}
    plan.write(applied_savings.path(home, config_dir), applied_savings.encode(applied, config_dir))
    plan.writes.reverse()  # the record first, so that whatever a kill leaves can be undone
    return plan


def plan_undo(home: Home, config_dir: str, name: str) -> Plan:
    settings = Settings.of(config_dir)
    plan = Plan(settings, settings.data, outcome=f"{name} is undone.")
    applied = applied_savings.read(home, config_dir)
    entry = applied.pop(name, None)
    if entry is None:
        raise Refusal(f"{name} is not applied in {config_dir}.")
    if name == FRESH_START:
        _turn_off_the_cold_check(home, plan, entry)
    else:
        edits = _recorded_edits(home, config_dir, entry)
        originals = (backup for backup in settings.backups() if _without_edits(backup.text, edits) == backup.text)
        restored = without_our_edit(
            settings, lambda text: _with_edits(text, edits), lambda text: _without_edits(text, edits), originals
        )
        plan.edit(restored, back_up=False)
    if applied:
        plan.write(applied_savings.path(home, config_dir), applied_savings.encode(applied, config_dir), late=True)
    else:
        plan.remove(applied_savings.path(home, config_dir))
    return plan


def _recorded_edits(home: Home, config_dir: str, entry: dict[str, Any]) -> list[Edit]:
    try:
        return msgspec.convert(entry.get("edits", []), list[Edit])
    except msgspec.ValidationError as error:
        path = applied_savings.path(home, config_dir)
        raise Refusal(f"{path} is damaged: {error}. Change the settings by hand, and delete that file.") from None


def _wanted(name: str, settings: Settings, compact_at: int) -> dict[tuple[str, ...], object]:
    """Return the values to set, by their paths in the settings."""
    if name == SUBAGENT_MODEL:
        if not isinstance(settings.document.get("env", {}), dict):
            raise Refusal('"env" in the settings must be an object. Mend it, then try again.')
        return {("env", variable): value for variable, value in SUBAGENT_VARIABLES.items()}
    window = compact_at + USUAL_RESERVE
    by_model = settings.document.get("modelSettings")
    paths: list[tuple[str, ...]] = [(WINDOW_KEY,)]
    for model in by_model if isinstance(by_model, dict) else ():
        if at(by_model, model, WINDOW_KEY) is not None:  # it would outrank the general one
            paths.append(("modelSettings", model, WINDOW_KEY))
    return {
        path: window for path in paths if not _SMALLEST_WINDOW <= (whole(at(settings.document, *path)) or 0) <= window
    }


def _edits(settings: Settings, wanted: dict[tuple[str, ...], object]) -> list[Edit]:
    edits = []
    for path, value in wanted.items():
        parent = at(settings.document, *path[:-1])
        edit = Edit(path, value, made_its_parent=parent is None)
        if isinstance(parent, dict):
            edit.before = parent.get(path[-1], msgspec.UNSET)
        if not _replaces(edit, value):
            edits.append(edit)
    return edits


def _replaces(edit: Edit, value: object) -> bool:
    """Return whether this value was there before the edit."""
    return edit.before is not msgspec.UNSET and splice.same(edit.before, value)


def _joined(earlier: list[Edit], later: list[Edit]) -> list[Edit]:
    """Merge two lists of edits. Applied a second time, an option still goes back to what was there before the first."""
    by_path = {edit.path: edit for edit in earlier}
    for edit in later:
        first = by_path.get(edit.path)
        if first and _replaces(edit, first.value):
            by_path[edit.path] = msgspec.structs.replace(first, value=edit.value)
        else:
            by_path[edit.path] = edit
    return list(by_path.values())


def _with_edits(text: str, edits: list[Edit]) -> str:
    for edit in edits:
        *parent, key = edit.path
        holder = at(splice.parse(text), *parent)
        if isinstance(holder, dict):
            text = splice.put(text, *edit.path, value=edit.value)
        elif len(parent) == 1:
            text = splice.put(text, *parent, value={key: edit.value})
    return text


def _without_edits(text: str, edits: list[Edit]) -> str:
    """Take our edits back. A value that the user has changed since is theirs, and stays."""
    for edit in reversed(edits):
        if not splice.same(at(splice.parse(text), *edit.path), edit.value):
            continue
        if edit.before is not msgspec.UNSET:
            text = splice.put(text, *edit.path, value=edit.before)
            continue
        text = splice.drop(text, *edit.path)
        parent = edit.path[:-1]
        if edit.made_its_parent and at(splice.parse(text), *parent) == {}:
            text = splice.drop(text, *parent)
    return text


def _turn_on_the_cold_check(home: Home, plan: Plan) -> dict[str, Any]:
    if load(home).confirm_cold_from:
        return {}
    before = files.read(home.options)
    after = editing.with_values(home, {_COLD_CHECK: LARGE_CONTEXT})
    plan.write(Path(home.options), after)
    plan.other_changes = [f"In {home.options}:", f"+ {_COLD_CHECK} = {LARGE_CONTEXT}"]
    return {"options_before": None if before is None else before.decode(), "options_after": after.decode()}


def _turn_off_the_cold_check(home: Home, plan: Plan, entry: dict[str, Any]) -> None:
    if load(home).confirm_cold_from != LARGE_CONTEXT:
        return
    path = Path(home.options)
    plan.other_changes = [f"In {path}:", f"- {_COLD_CHECK} = {LARGE_CONTEXT}"]
    if files.read(home.options) != str(entry.get("options_after")).encode():
        plan.write(path, editing.with_values(home, {_COLD_CHECK: None}))
    elif entry.get("options_before") is None:
        plan.remove(path)
    else:
        plan.write(path, str(entry["options_before"]).encode())
