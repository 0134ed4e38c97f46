"""What would have stretched the user's plan, from a replay of their own history."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.client import profile
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import LATEST_TIME
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members

if TYPE_CHECKING:
    from nazar_statusline.savings.answer import SavingsAnswer


@dataclass(frozen=True, kw_only=True)
class SavingOption:
    """One change that is worth making.

    `low` and `high` are the fractions of the real use that it saves, in a harsh case and in a likely one.
    """

    name: str
    low: float
    high: float
    how: str


@dataclass(frozen=True, kw_only=True)
class AppliedSaving:
    """An applied option. `before` and `since` are the fractions of the use that it aims at, or None without any use."""

    name: str
    applied_at: str
    prompts_before: int
    prompts_since: int
    before: float | None
    since: float | None


@dataclass(frozen=True, kw_only=True)
class Savings:
    """What a replay of the history advises.

    `basis` is "quota" or "usd", and `options` has the largest first, and those that trade quality last. `from_` is the
    JSON key `from`.
    """

    schema_version: int = 1
    basis: str
    from_: str
    to: str
    has_enough_history: bool
    options: tuple[SavingOption, ...] = ()
    together_low: float | None = None
    together_high: float | None = None
    together_without: tuple[str, ...] = ()
    applied: tuple[AppliedSaving, ...] = ()
    warnings: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return what `savings --json` prints."""
        return json_members(self)


def estimate_savings(
    *,
    since: float | datetime | None = None,
    until: float | datetime | None = None,
    project: str | None = None,
    machine: str | None = None,
    config_dir: ConfigDir = None,
) -> Savings | None:
    """Replay a period, by default the last 30 days. Returns None if this Python cannot open the index."""
    from nazar_statusline.history.index import Index
    from nazar_statusline.history.queries.scope import Scope, account_in_scope
    from nazar_statusline.savings.answer import USUAL_DAYS, savings_question

    end = _seconds(until) or LATEST_TIME
    start = _seconds(since)
    if start is None:
        start = min(end, time.time()) - USUAL_DAYS * DAY
    chosen = path_of(config_dir)
    index = Index(Home(), chosen)
    scope = Scope(start, end, account_in_scope(chosen), project, machine)
    try:
        answer = index.answer(savings_question(index.home, index.options, scope, profile.config_dir(chosen)))
    except Refusal:
        return None
    return savings_of(answer, index.problems)


def _seconds(moment: float | datetime | None) -> float | None:
    if isinstance(moment, datetime):
        return moment.timestamp()
    return moment


def savings_of(answer: "SavingsAnswer", problems: list[str]) -> Savings:
    together = answer.together
    return Savings(
        basis=answer.basis,
        from_=timestamps.write(answer.scope.since),
        to=timestamps.write(min(time.time(), answer.scope.until)),
        has_enough_history=answer.has_enough_history,
        options=tuple(
            SavingOption(name=one.name, low=round(one.low, 4), high=round(one.high, 4), how=one.how)
            for one in (*answer.savings, *answer.trade_offs)
        ),
        together_low=round(together.low, 4) if together else None,
        together_high=round(together.high, 4) if together else None,
        together_without=answer.together_without,
        applied=tuple(
            AppliedSaving(
                name=trial.name,
                applied_at=timestamps.write(trial.applied_at),
                prompts_before=trial.prompts_before,
                prompts_since=trial.prompts_since,
                before=trial.before,
                since=trial.since,
            )
            for trial in answer.trials
        ),
        warnings=tuple(problems),
    )
