"""The config dirs that have been seen."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, string
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files, paths


class Accounts:
    """The config dir in use, the chosen one, and each that has rendered or been installed in.

    `config_dirs` is by account key. `aliases` gives that key for the one that earlier releases made from a link's path.
    """

    def __init__(self, home: Home, chosen: str | None = None) -> None:
        self.config_dirs: dict[str, str] = {}
        self.aliases: dict[str, str] = {}
        used = list(filter(None, (*_rendered(home), *_installed(home))))
        self._counted = {profile.account_key(profile.config_dir(folder)) for folder in ("~/.claude", *used)}
        for folder in map(profile.config_dir, (None, chosen, *used)):
            key = profile.account_key(folder)
            if profile.path_key(folder) == key:
                self.config_dirs[key] = folder
            else:
                self.config_dirs.setdefault(key, folder)
                self.aliases[profile.path_key(folder)] = key
        self.plain_names = {key: profile.account_name(folder, {}) for key, folder in self.config_dirs.items()}

    def is_counted(self, config_dir: str | None) -> bool:
        """Return whether Claude Code runs with this config dir here. Any other is only being looked at."""
        return profile.account_key(profile.config_dir(config_dir)) in self._counted

    def keep_only(self, config_dirs: list[str]) -> None:
        self.config_dirs = {key: folder for key, folder in self.config_dirs.items() if folder in config_dirs}

    def names(self, chosen_names: dict[str, str]) -> dict[str, str]:
        """Return each account's name by its key. Two of one name are told apart by the start of their keys."""
        names = {key: profile.account_name(folder, chosen_names) for key, folder in self.config_dirs.items()}
        taken = list(names.values())
        for key, name in names.items():
            if taken.count(name) > 1:
                names[key] = f"{name} #{key[:4]}"
        return names


def _rendered(home: Home) -> list[str | None]:
    keys = [name.removesuffix(".jsonl") for name in sorted(files.names(home.accounts)) if name.endswith(".jsonl")]
    return [string(at(QuotaJournal(home, key).latest, "config_dir")) for key in keys]


def _installed(home: Home) -> list[str]:
    records = map(files.read_object, (home.first_record, *home.further_records()))
    return [paths.parent((string(at(record, "settingsPath")) or "").replace("\\", "/")) for record in records]
