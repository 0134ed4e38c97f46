"""The context guard's entries in the settings, and the plans that add and remove them."""

from functools import partial
from typing import Any

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.entry.guard_hook import BATCH_EVENT, EVENTS, PROMPT_EVENT, TOOL_EVENT
from nazar_statusline.install import client_version, launcher, ownership, splice
from nazar_statusline.install.chain import Slot
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.plan import Plan, without_our_edit
from nazar_statusline.install.settings_file import Settings, written_command
from nazar_statusline.store.home import Home

_TIMEOUT_SECONDS = 5
# Earlier clients never fire the event, and those before 2.1.101 skip a settings file that names it.
_FIRST_VERSION_WITH_BATCHES = (2, 1, 145)


class Guard:
    """One launcher serves every config dir, and stays when the entries go: it is silent unless one names it."""

    def __init__(self, home: Home) -> None:
        self.launcher = Launcher.named(home, "-hook")
        self.script = launcher.silent(home, self.launcher.path, "hook")

    def entries(self, text: str) -> list[tuple[str, int, int, str]]:
        """Return our hooks, each as its event, the place of its group, its place within that, and its command."""
        hooks = splice.parse(text).get("hooks")
        return [
            (event, group_index, index, written_command(entry))
            for event in EVENTS
            for group_index, group in enumerate(_list_at(hooks, event))
            for index, entry in enumerate(_list_at(group, "hooks"))
            if ownership.mentions(written_command(entry), self.launcher.path)
            or ownership.is_from_another_machine(written_command(entry), "-hook")
        ]

    def added(self, text: str, after_tools: str) -> str:
        """Return the settings with our hooks.

        `after_tools` is the event for each tool, or the one for each batch of them.
        """
        if any(found[0] not in (PROMPT_EVENT, after_tools) for found in self.entries(text)):
            text = self.removed(text)
        command = self.launcher.hook_command()
        present = self.entries(text)
        text = self.upgraded(text)
        entry = {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}
        for event in (PROMPT_EVENT, after_tools):
            if all(event != found[0] for found in present):
                text = _with_group(text, event, entry)
        return text

    def event_after_tools(self, text: str) -> str:
        if any(found[0] == BATCH_EVENT for found in self.entries(text)):
            return BATCH_EVENT
        return TOOL_EVENT

    def upgraded(self, text: str) -> str:
        """Return the settings with today's command in place of one that is outdated or cannot run."""
        for event, group, index, written in self.entries(text):
            if self.launcher.command_fault(written) or self.launcher.is_outdated_command(written):
                place = ("hooks", event, group, "hooks", index, "command")
                text = splice.put(text, *place, value=self.launcher.hook_command())
        return text

    def removed(self, text: str) -> str:
        for event, group, index, _ in reversed(self.entries(text)):
            hooks = splice.parse(text)["hooks"]
            # Each container goes too, if our entry was all that it held.
            if len(hooks[event][group]["hooks"]) > 1:
                text = splice.drop(text, "hooks", event, group, "hooks", index)
            elif len(hooks[event]) > 1:
                text = splice.drop(text, "hooks", event, group)
            else:
                if len(hooks) > 1:
                    text = splice.drop(text, "hooks", event)
                else:
                    text = splice.drop(text, "hooks")
        return text


def plan_install(home: Home, config_dir: str) -> Plan:
    settings = Settings.of(config_dir)
    guard = Guard(home)
    plan = Plan(settings, settings.data)
    version = client_version.oldest_in_use(config_dir)
    after_tools = guard.event_after_tools(settings.text)
    if version:
        after_tools = TOOL_EVENT
        if version >= _FIRST_VERSION_WITH_BATCHES:
            after_tools = BATCH_EVENT
    plan.edit(settings.encode(guard.added(settings.text, after_tools)))
    plan.write(guard.launcher.path, guard.script, launcher.MODE)
    state = "installed" if plan.edits_settings else "already installed"
    plan.outcome = f"The context guard is {state} in {settings.path}."
    if not ownership.mentions(settings.command, Slot.of(home, settings).launcher.path):
        plan.warnings.append("the guard gets its figures from the status line: run `nazar-statusline install` too.")
    return plan


def plan_uninstall(home: Home, config_dir: str) -> Plan:
    settings = Settings.of(config_dir)
    guard = Guard(home)
    plan = Plan(settings, settings.data, outcome="The context guard is not installed.")
    if guard.entries(settings.text):
        originals = (backup for backup in settings.backups() if not guard.entries(backup.text))
        added = partial(guard.added, after_tools=guard.event_after_tools(settings.text))
        plan.edit(without_our_edit(settings, added, guard.removed, originals))
        plan.outcome = "The context guard is removed."
    return plan


def _list_at(holder: object, key: str) -> list[Any]:
    found = holder.get(key) if isinstance(holder, dict) else None
    if not isinstance(found, list):
        return []
    return found


def _with_group(text: str, event: str, group: object) -> str:
    document = splice.parse(text)
    if "hooks" not in document:
        return splice.put(text, "hooks", value={event: [group]})
    hooks = document["hooks"]
    if not isinstance(hooks, dict) or not isinstance(hooks.get(event, []), list):
        raise Refusal(f'"hooks" in the settings must be an object, and its "{event}" a list. Mend it, then try again.')
    if event not in hooks:
        return splice.put(text, "hooks", event, value=[group])
    return splice.put(text, "hooks", event, len(hooks[event]), value=group)
