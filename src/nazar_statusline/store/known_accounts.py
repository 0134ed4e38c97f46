"""The config dirs that have been seen."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, string
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import QuotaJournal
from nazar_statusline.system import files, paths


def config_dirs(home: Home, *chosen: str | None) -> dict[str, str]:
    """By account key: the one in use, the chosen ones, and each that has rendered or been installed in."""
    journals = [name.removesuffix(".jsonl") for name in files.names(home.accounts) if name.endswith(".jsonl")]
    rendered = [string(at(QuotaJournal(home, key).latest, "config_dir")) for key in journals]
    records = map(files.read_object, (home.first_record, *home.further_records()))
    installed = [paths.parent((string(at(record, "settingsPath")) or "").replace("\\", "/")) for record in records]
    folders = [profile.config_dir(), *map(profile.config_dir, filter(None, (*chosen, *rendered, *installed)))]
    return {profile.account_key(folder): folder for folder in folders}


def names(folders: dict[str, str], chosen_names: dict[str, str]) -> dict[str, str]:
    """By account key. Two config dirs of one name are told apart by the start of their keys."""
    plain = {key: profile.account_name(folder, chosen_names) for key, folder in folders.items()}
    return {key: f"{name} #{key[:4]}" if list(plain.values()).count(name) > 1 else name for key, name in plain.items()}
