"""`claude plugin` rewrites the whole settings file in its own format. This puts the user's format back."""

from collections.abc import Callable
from typing import Any

from nazar_statusline.install import splice
from nazar_statusline.install.plan import Plan, carry_out, without_our_edit
from nazar_statusline.install.settings_file import Settings
from nazar_statusline.store.home import Home

_KEYS = ("extraKnownMarketplaces", "enabledPlugins")


def keeping_the_format(home: Home, config_dir: str, run_client: Callable[[], None], is_removal: bool) -> None:
    before = Settings.of(config_dir)
    if before.data is not None and not is_removal:
        before.back_up(before.backup_path())
    run_client()

    def plan() -> Plan:
        after = Settings.of(config_dir)
        made = Plan(after, after.data)
        if before.data is not None or is_removal:
            if is_removal:
                wanted = _removed(before, after)
            else:
                wanted = before.encode(_spliced(before.text, after.document))
            made.edit(wanted, back_up=False)
        return made

    carry_out(home, plan, lambda plan: None, dry_run=False)


def _removed(before: Settings, after: Settings) -> bytes | None:
    """Return the settings after the plugin's removal.

    The client leaves two empty keys. With nothing else changed since a backup, the result is its very bytes.
    """
    emptied = [key for key in _KEYS if after.document.get(key) == {}]
    wanted = {key: value for key, value in after.document.items() if key not in emptied}

    def add(text: str) -> str:
        return _spliced(
            text, splice.parse(text) | {key: before.document[key] for key in _KEYS if key in before.document}
        )

    def is_as_wanted(backup: Settings) -> bool:
        return {key: value for key, value in backup.document.items() if key not in _KEYS or value} == wanted

    return without_our_edit(before, add, lambda text: _spliced(text, wanted), filter(is_as_wanted, before.backups()))


def _spliced(text: str, wanted: dict[str, Any], *path: str) -> str:
    """Return the text with the values of `wanted` at that path, changed no more than that takes."""
    present = splice.parse(text)
    for key in path:
        present = present[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(present.get(key), dict):
            text = _spliced(text, value, *path, key)
        elif key not in present or not splice.same(present[key], value):
            text = splice.put(text, *path, key, value=value)
    for key in [key for key in present if key not in wanted]:
        text = splice.drop(text, *path, key)
    return text
