"""What is counted and what is switched on, for `status` and `doctor`."""

from dataclasses import dataclass

from nazar_statusline.history import index, machines
from nazar_statusline.history.queries.reach import reach_of_others
from nazar_statusline.history.queries.scope import machine_names
from nazar_statusline.savings import applied
from nazar_statusline.store.home import Home

_LIMITS = "pause_at_prompt", "pause_at_day", "pause_at_5h", "pause_at_7d", "confirm_cold_from"


@dataclass(frozen=True)
class Overview:
    """`machines` has this one first, and for a synced one how far its files reach."""

    config_dirs: list[str]
    machines: dict[str, float | None]
    limits: dict[str, object]
    savings: list[str]
    keeps_history: bool
    indexed_until: float | None
    unread_transcripts: int


def overview(home: Home, config_dir: str) -> Overview:
    newest, unread = index.reach(home, config_dir)
    ledger = index.Index(home)
    options = ledger.options
    known: dict[str, float | None] = {machines.own_name(options): None}
    known |= dict.fromkeys((ledger.answer_without_reading(machine_names) or {}).values())
    known |= ledger.answer_without_reading(reach_of_others) or {}
    return Overview(
        config_dirs=list(ledger.accounts.config_dirs.values()),
        machines=known,
        limits={key: getattr(options, key) for key in _LIMITS if getattr(options, key)},
        savings=list(applied.in_force(home, config_dir, bool(options.confirm_cold_from))),
        keeps_history=options.keeps_history,
        indexed_until=newest,
        unread_transcripts=unread,
    )
