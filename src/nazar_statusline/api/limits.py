"""The account's quota in the form of Nazar's `limits.json`: no path, id, model or cost."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from types import MappingProxyType
from typing import Any

from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.core import quota
from nazar_statusline.core.formats import MINUTE
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history.later_work import LaterWork
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members


@dataclass(frozen=True, kw_only=True)
class Window:
    """One window of the quota.

    `state` is "ok", "old" if later work may have moved it on, or "error" with no `percent` and the reason in `error`.
    """

    percent: float | None = None
    resets_at: str | None = None
    window_minutes: int | None = None
    state: str
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Provider:
    configured: bool
    source: str | None = None
    source_at: str | None = None
    binding: str | None = None
    windows: Mapping[str, Window] = field(default_factory=lambda: MappingProxyType({}), hash=False)


@dataclass(frozen=True, kw_only=True)
class Limits:
    schema_version: int = 1
    updated_at: str
    providers: Mapping[str, Provider] = field(hash=False)

    def as_dict(self) -> dict[str, Any]:
        """Return what `limits --json` prints."""
        return _document(self)


def read_limits(*, config_dir: ConfigDir = None) -> Limits:
    """Return the quota of the account in `config_dir`, else `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    later_work = LaterWork(Home(), path_of(config_dir))
    known = later_work.windows()
    now = time.time()
    return limits_of(known, later_work.old_ones(known or [], now), now)


def limits_of(known: list[QuotaWindow] | None, old: frozenset[str], now: float) -> Limits:
    if known is None:
        provider = Provider(configured=False)
    else:
        provider = _provider(known, old, now)
    return Limits(updated_at=timestamps.write(now), providers=MappingProxyType({"claude": provider}))


def _provider(known: list[QuotaWindow], old: frozenset[str], now: float) -> Provider:
    by_name = dict.fromkeys((quota.FIVE_HOUR, quota.SEVEN_DAY)) | {window.name: window for window in known}
    binding = quota.binding(quota.current(known, now))
    observed_at = max((window.observed_at for window in known), default=None)
    if binding:
        observed_at = binding.observed_at
    return Provider(
        configured=True,
        source="statusline",
        source_at=timestamps.write(observed_at) if observed_at else None,
        binding=binding.name if binding else None,
        windows=MappingProxyType({name: _window(name, window, name in old, now) for name, window in by_name.items()}),
    )


def _window(name: str, window: QuotaWindow | None, is_old: bool, now: float) -> Window:
    minutes = (quota.length(name) or 0) // MINUTE or None
    if window is None or not window.is_current(now):
        reason = "not reported yet"
        if window:
            reason = "reset since the last reading"
        return Window(window_minutes=minutes, state="error", error=reason)
    resets_at = None
    if window.resets_at:
        resets_at = timestamps.write(window.resets_at)
    state = "old" if is_old else "ok"
    return Window(percent=min(window.percent, 100), resets_at=resets_at, window_minutes=minutes, state=state)


def _document(value: Any) -> dict[str, Any]:
    """Return a dataclass as its JSON object, which leaves out what is unknown."""
    members = json_members(value) if is_dataclass(value) else value
    return {
        key: _document(member) if is_dataclass(member) or isinstance(member, Mapping) else member
        for key, member in members.items()
        if member is not None and member != {}
    }
